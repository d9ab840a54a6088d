"""The examples in a Markdown page, and the shape of the output that they show."""

import dataclasses
import re

BLOCK = re.compile(r"^ *```(?P<language>\w*)\n(?P<fenced>(?s:.*?))^ *```$"
                   r"|(?<=\n\n)(?P<indented>(?: {4}.*\n)+)", re.MULTILINE)
# A command goes on after a backslash, and through a here-document that ends in END.
STEP = re.compile(r"\$ (?P<command>.*<<END\n(?s:.*?)^END|(?:.*\\\n)*.*)\n"
                  r"(?P<output>(?:(?!\$ ).*\n)*)", re.MULTILINE)
GAP = "..."
BARS = re.compile("[\u2580-\u259f]+")
NUMBER = r"(?:0x[0-9a-f]+|<?\d(?:[\d,.]*\d)?(?: (?:[nµum]?s|[KMG]iB|B)\b)?)"
# What differs between runs, as a page shows it and as a run may print it.
VARYING = {NUMBER: NUMBER, r"\bnode1\b": r"\S+", r"(?<![\w.])/[\w./-]+": r"\S+"}


@dataclasses.dataclass
class Step:
    command: str
    output: str
    status: int = 0


@dataclasses.dataclass
class Block:
    line: int
    language: str
    text: str

    def steps(self) -> list[Step]:
        """A command must succeed, unless `echo $?` follows and shows its status."""
        if not self.text.startswith("$ "):
            raise ValueError(f"line {self.line}: a console block starts with a command")
        steps: list[Step] = []
        for match in STEP.finditer(self.text):
            if match["command"] == "echo $?":
                steps[-1].status = int(match["output"])
            else:
                steps.append(Step(match["command"], match["output"]))
        return steps


def blocks(page: str) -> list[Block]:
    return [Block(page.count("\n", 0, match.start()) + 1, match["language"] or "",
                  match["fenced"] or match["indented"]) for match in BLOCK.finditer(page)]


def plain_lines(output: str) -> list[str]:
    lines = (" ".join(BARS.sub("", line).split()) for line in output.splitlines())
    return [line for line in lines if line]


def line_pattern(line: str) -> str:
    if line == GAP:
        return r"(?:.*\n)*?"
    pattern = ""
    for index, piece in enumerate(re.split(f"({'|'.join(VARYING)})", line)):
        if index % 2:
            pattern += next(real for shown, real in VARYING.items() if re.fullmatch(shown, piece))
        else:
            pattern += re.escape(piece)
    return pattern + r"\n"


def has_shape(real: str, shown: str) -> bool:
    """The same lines and words. Numbers, paths, the host, bars and spacing may differ."""
    pattern = "".join(map(line_pattern, plain_lines(shown)))
    return bool(re.fullmatch(pattern, "".join(line + "\n" for line in plain_lines(real))))
