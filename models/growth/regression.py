"""Growth regressed on indicators, by any of the estimators in `estimators`."""

from models.base import Forecast, ModelError, RealTimeData, Snapshot
from models.growth.base import FEWEST_PERIODS, InputModel
from models.growth.estimators import LINEAR, EstimatorSettings, RegressionFit
from models.growth.inputs import carried_forward, panel, readings


class Regression(InputModel, EstimatorSettings):
    @property
    def slow(self) -> bool:  # type: ignore[override]
        return self.estimator not in LINEAR

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.inputs)

    def fit(self, past: RealTimeData) -> RegressionFit:
        known = past.as_of(past.day)
        growth = self.trainable(self.target.log_growth(known)).dropna()
        self.require_history(len(growth))
        rows = panel(self.inputs, known, self.target.period).reindex(growth.index)
        complete = rows.dropna()
        if len(complete) < FEWEST_PERIODS:
            raise ModelError(
                f"only {len(complete)} periods have {self.series} and every input, and a fit needs "
                f"{FEWEST_PERIODS}; {rows.count().idxmin()} has the fewest: extend it or remove it"
            )
        return self.train(complete, self.target.in_unit(growth[complete.index]))

    def forecast(self, fit: RegressionFit, known: Snapshot) -> list[Forecast]:
        periods = self.open_periods(known, self.reads)
        rows = panel(self.inputs, known, self.target.period, extend=True)
        rows = rows.reindex(index=periods, columns=fit.rows.columns)
        if rows.iloc[0].isna().all():
            raise ModelError(
                f"no recent data for {', '.join(self.behind(rows.columns))}, so nothing is known "
                f"about {periods[0]}"
            )
        filled = rows.fillna(fit.rows.mean())
        base, parts = fit.explain(filled)
        used = [each for each in self.inputs if each.name in fit.kept]
        return [
            self.answer(
                period,
                value,
                base=base,
                contributions=dict.fromkeys(self.terms, 0.0) | parts.loc[period].to_dict(),
                readings=readings(self.inputs, rows.loc[period], known),
                absent=self.absent(known, rows.columns[rows.loc[period].isna()]),
                notes=carried_forward(used, period, known),
            )
            for period, value in zip(periods, fit.predict(filled), strict=True)
        ]
