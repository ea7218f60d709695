"""A SQLite connection that can store any path as text."""

import operator
import sqlite3
from typing import Any


class Connection(sqlite3.Connection):
    """A folder's name need not be UTF-8. SQLite keeps such text, but Python refuses it.

    So it is sent as bytes, and cast to text in the statement.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.text_factory = operator.methodcaller("decode", "utf-8", "surrogateescape")

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        """Every `?` in `sql` must be a parameter."""
        try:
            return super().execute(sql, parameters)
        except UnicodeEncodeError:
            return self._execute_with_bytes(sql, parameters)

    def _execute_with_bytes(self, sql: str, parameters: Any) -> sqlite3.Cursor:
        statement, *following = sql.split("?")
        values = []
        for value, text in zip(parameters, following, strict=True):
            if isinstance(value, str):
                statement += f"CAST(? AS TEXT){text}"
                values.append(value.encode("utf-8", "surrogateescape"))
            else:
                statement += f"?{text}"
                values.append(value)
        return super().execute(statement, values)
