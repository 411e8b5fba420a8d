"""Read, fit, explain and post, as cron would run it: cron_alert.py MIRROR_URL WEBHOOK_URL"""

import io
import sys

import httpx
import pandas as pd
import shap
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from slack_sdk import WebhookClient
from statsmodels.discrete.discrete_model import Probit
from statsmodels.tools import add_constant


def download(mirror):
    with httpx.Client(base_url=mirror) as web:

        def fred(id):
            text = web.get(f"/{id}.csv").text
            return pd.read_csv(io.StringIO(text), index_col=0, parse_dates=True, na_values=".")[id]

        book = pd.read_excel(
            io.BytesIO(web.get("/ADS_Index_Most_Current_Vintage.xlsx").content), engine="calamine"
        )
        ads = book["ADS_Index"].set_axis(pd.to_datetime(book.iloc[:, 0], format="%Y:%m:%d"))
        return {
            "spread": (fred("DGS10") - fred("DTB3")).dropna(),
            "ads": ads,
            "nfci": fred("NFCI"),
        }, fred("USRECM")


def monthly(inputs, recessions):
    table = pd.DataFrame({name: values.resample("MS").mean() for name, values in inputs.items()})
    table["label"] = recessions.rolling(12).max().shift(-12)
    table = table.loc["1973":].dropna()
    return table.drop(table.loc["2020-03":"2020-12"].index)


def reading(inputs, day=None):
    weeks = {"spread": 5, "ads": 7, "nfci": 1}
    return pd.Series(
        {name: inputs[name].loc[:day].iloc[-n:].mean() for name, n in weeks.items()}
    ).to_numpy()


def probit(x, y):
    result = Probit(y, add_constant(x)).fit(disp=False)
    return lambda rows: result.predict(add_constant(rows, has_constant="add"))


def network(x, y):
    net = MLPClassifier((9, 5), solver="lbfgs", alpha=3, max_iter=5000, random_state=0)
    pipeline = make_pipeline(StandardScaler(), net).fit(x, y)
    return lambda rows: pipeline.predict_proba(rows)[:, 1]


if __name__ == "__main__":
    inputs, recessions = download(sys.argv[1])
    table, row = monthly(inputs, recessions).iloc[:-12], reading(inputs)
    x, y = table.drop(columns="label").to_numpy(), table["label"].to_numpy()
    lines = []
    for fit in (probit, network):
        predict = fit(x, y)
        values = shap.KernelExplainer(predict, x).shap_values(row, silent=True)
        lines.append(f"{fit.__name__}: {predict(row[None])[0]:.0%}, SHAP {values.round(2)}")
    WebhookClient(sys.argv[2]).send(text="\n".join(lines))
