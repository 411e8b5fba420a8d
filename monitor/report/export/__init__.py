"""The export: a workbook and charts for a note."""
