"""A SQLite connection that can store any path as text."""

import operator
import sqlite3
from typing import Any


class Connection(sqlite3.Connection):
    """A folder's name need not be UTF-8. SQLite keeps such text as it is, but Python's module refuses it."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.text_factory = operator.methodcaller("decode", "utf-8", "surrogateescape")

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        """Every `?` in `sql` must be a parameter."""
        try:
            return super().execute(sql, parameters)
        except UnicodeEncodeError:
            pass
        statement, *following = sql.split("?")
        values = []
        for value, text in zip(parameters, following, strict=True):
            is_text = isinstance(value, str)
            statement += f"CAST(? AS TEXT){text}" if is_text else f"?{text}"
            values.append(
                value.encode("utf-8", "surrogateescape") if is_text else value
            )
        return super().execute(statement, values)
