"""Saving a typed frame as a spreadsheet program would."""

import xlsxwriter


def to_workbook(frame, path):
    formats = {"date": "yyyy-mm-dd", "time": "hh:mm", "datetime": "yyyy-mm-dd hh:mm", "duration": "[h]:mm"}
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for position, column in enumerate(frame):
            style = book.add_format({"num_format": formats.get(column.name, "General")})
            sheet.write_column(0, position, [column.name, *column], style)
