"""`qa import tables`: a SQLite file, a workbook or a folder of CSV files, on any subject."""
