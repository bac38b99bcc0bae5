"""Tables of any kind: CSV, Excel, Parquet and JSON rows, including helpdesk exports."""
