"""`nowcast evaluate`: backtests and papers, each giving one `Result` to print, store and draw."""
