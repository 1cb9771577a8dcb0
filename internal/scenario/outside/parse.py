"""Parses Snowflake statements with sqlglot: a JSON list of them on stdin, a JSON list of readings on stdout.

sqlglot knows no tasks, alerts or Snowflake Scripting, so this takes those apart, and parses the statements inside.
"""

import json
import logging
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import pairwise, takewhile
from typing import Literal

import sqlglot
from sqlglot import exp
from sqlglot.dialects.snowflake import Snowflake
from sqlglot.errors import SqlglotError
from sqlglot.tokens import Token, TokenType

Verdict = Literal["parsed", "unchecked", "refused"]

MODIFIERS = {"OR", "REPLACE", "ALTER", "TRANSIENT", "TEMPORARY", "SECURE"}

PIPE = "\n->> "  # sqlglot reads ->> as an operator on JSON

BODY_AFTER = {"WHILE": "DO", "IF": "THEN"}

HANDLER = ["EXCEPTION", "WHEN", "OTHER", "THEN"]


@dataclass(frozen=True)
class Reading:
    """What sqlglot made of one statement."""

    sql: str
    kind: str
    in_task: bool
    verdict: Verdict
    error: str = ""


class WholeTokenizer(Snowflake.Tokenizer):
    """Tokenizes all of a statement that sqlglot would keep as one string."""

    COMMANDS: set[TokenType] = set()  # noqa: RUF012 - sqlglot's own class variable


def tokenize(sql: str) -> list[Token]:
    return WholeTokenizer(dialect="snowflake").tokenize(sql)


def kind_of(tokens: list[Token]) -> str:
    """Returns the leading keywords, as MERGE or CREATE TASK."""
    verb, *rest = (token.text.upper() for token in tokens)
    if verb in {"CREATE", "ALTER", "DROP", "SHOW", "EXECUTE", "DESCRIBE", "COMMENT"}:
        return f"{verb} {next((word for word in rest if word not in MODIFIERS), '')}"
    return verb


def text_of(sql: str, tokens: list[Token]) -> str:
    return sql[tokens[0].start : tokens[-1].end + 1]


def task_body(sql: str, tokens: list[Token]) -> str | None:
    """Returns what follows a task's AS, which is not the one of EXECUTE AS USER."""
    for before, token in pairwise(tokens):
        if token.token_type == TokenType.ALIAS and before.text.upper() != "EXECUTE":
            return sql[token.end + 1 :].strip()
    return None


def alert_parts(sql: str, tokens: list[Token]) -> tuple[str, str]:
    """Returns the condition and the action of IF (EXISTS (condition)) THEN action."""
    kinds = [token.token_type for token in tokens]
    exists = kinds.index(TokenType.EXISTS)
    then = len(kinds) - 1 - kinds[::-1].index(TokenType.THEN)  # the action is one string, so it holds no other
    return text_of(sql, tokens[exists + 2 : then - 2]), sql[tokens[then].end + 1 :].strip()


def without_into(sql: str, tokens: list[Token]) -> str:
    """Returns a block's statement without its INTO :a, :b, which is scripting and not part of the query."""
    for i, token in enumerate(tokens[:-1]):
        if token.token_type == TokenType.INTO and tokens[i + 1].token_type == TokenType.COLON:
            end = i + 2
            while [t.token_type for t in tokens[end + 1 : end + 3]] == [TokenType.COMMA, TokenType.COLON]:
                end += 3
            return sql[tokens[0].start : token.start] + sql[tokens[end].end + 1 : tokens[-1].end + 1]
    return text_of(sql, tokens)


def read_block(sql: str, in_task: bool) -> Iterator[Reading]:
    tokens = tokenize(sql)
    begin = next((i for i, token in enumerate(tokens) if token.token_type == TokenType.BEGIN), None)
    if begin is None:
        yield from read(sql, in_task)
        return
    if begin > 0:
        yield Reading(text_of(sql, tokens[:begin]), "DECLARE", in_task, "unchecked")
    rest = tokens[begin + 1 :]
    while rest:
        statement = list(takewhile(lambda token: token.token_type != TokenType.SEMICOLON, rest))
        rest = rest[len(statement) + 1 :]
        yield from read_step(sql, statement, in_task)


def read_step(sql: str, tokens: list[Token], in_task: bool) -> Iterator[Reading]:
    """Reads a block's statement. Of a WHILE, an IF, an assignment or a RETURN, it reads the expression."""
    words = [token.text.upper() for token in tokens]
    if not words or words[0] in {"END", "RAISE"}:
        return
    if words[0] == "BEGIN":
        yield from read_step(sql, tokens[1:], in_task)
    elif words[: len(HANDLER)] == HANDLER:
        yield from read_step(sql, tokens[len(HANDLER) :], in_task)
    elif words[0] in BODY_AFTER:
        body = words.index(BODY_AFTER[words[0]]) + 1
        yield from read("SELECT " + text_of(sql, tokens[1 : body - 1]), in_task)
        yield from read_step(sql, tokens[body:], in_task)
    elif words[:2] == ["MERGE_SQL", ":="]:
        yield from read(built_statement(tokens[2:]), in_task)
    elif words[1:2] == [":="]:
        yield from read("SELECT " + text_of(sql, tokens[2:]), in_task)
    elif words[0] == "RETURN":
        yield from read("SELECT " + text_of(sql, tokens[1:]), in_task)
    elif words[:3] != ["EXECUTE", "IMMEDIATE", ":"]:
        yield from read(without_into(sql, tokens), in_task)


def built_statement(tokens: list[Token]) -> str:
    """Returns the statement that strings and variables are joined to, with each variable's name for its value."""
    return "".join(token.text for token in tokens if token.token_type != TokenType.DPIPE)


def parse(sql: str, kind: str, in_task: bool) -> Reading:
    if kind == "DESCRIBE NOTIFICATION":  # sqlglot lacks this documented form, and takes the word for a table's name
        return Reading(sql, kind, in_task, "unchecked")
    try:
        trees = [tree for tree in sqlglot.parse(sql, read="snowflake") if tree is not None]
    except SqlglotError as error:
        return Reading(sql, kind, in_task, "refused", str(error))
    passed_through = any(tree.find(exp.Command) for tree in trees)
    return Reading(sql, kind, in_task, "unchecked" if passed_through else "parsed")


def read(sql: str, in_task: bool = False) -> Iterator[Reading]:
    """Reads a statement, and then those that it holds."""
    try:
        tokens = tokenize(sql)
    except SqlglotError as error:
        yield Reading(sql, "", in_task, "refused", str(error))
        return
    kind = kind_of(tokens)
    if kind.startswith("SHOW") and PIPE in sql:
        for part in sql.split(PIPE):
            yield from read(part, in_task)
        return
    yield parse(sql, kind, in_task)
    if kind in {"CREATE TASK", "ALTER TASK"} and (body := task_body(sql, tokens)):
        yield from read(body, in_task=True)
    elif kind == "CREATE ALERT":
        for part in alert_parts(sql, tokens):
            yield from read(part, in_task=True)
    elif kind == "EXECUTE IMMEDIATE":
        yield from read_block(tokens[2].text, in_task)


def main() -> None:
    logging.getLogger("sqlglot").setLevel(logging.ERROR)  # it warns of each statement that it passes through
    statements: list[str] = json.load(sys.stdin)
    json.dump([asdict(reading) for sql in statements for reading in read(sql)], sys.stdout)


if __name__ == "__main__":
    main()
