"""Models that are too large to keep as files: those past a limit, and long flat ones, which no limit stops."""

from pathlib import Path

DEEP = 1001
LONG = 2000


def lines(pattern: str, count: int) -> str:
    return "".join(pattern.format(n=n, next=n + 1) + "\n" for n in range(count))


MODELS = {
    "imports": '# error: LimitError: imports are nested more than 1,000 deep\nimport "nested0"\n',
    "brackets": f"print({'(' * DEEP}1{')' * DEEP})  # error: LimitError: brackets are nested more than 1,000 deep\n"
    "# hint: move the inner part into a variable or a function\n",
    "large_import": 'import "large"  # error: LimitError: large is larger than 64 MiB\n',
    "large_constant": "let vast = zeros(2 ** 27 + 1)  # error: LimitError: 'vast' is larger than 1 GiB\n"
    "export fn first(i: Int) = vast[i]\n",
    "calls": lines("fn f{n}(x) = f{next}(x)", DEEP - 2)
    + f"fn f{DEEP - 2}(x) = last(x)  # error: LimitError: calls are specialised more than 1,000 deep\n"
    + "fn last(x) = x\nprint(f0(1))\n",
    "ladder": "fn pick(k: Int) -> Int:\n    if k < 0: return 0\n"
    + lines("    elif k == {n}: return {next}", LONG)
    + "    return -1\n",
    "guards": "fn pick(k: Int) -> Int:\n" + lines("    if k == {n}: return {next}", LONG) + "    return -1\n",
    "constants": "let c0 = 0\n" + lines("let c{next} = c{n} + 1", LONG) + f"export let last = c{LONG}\n",
}


def write_models(folder: Path) -> list[Path]:
    for n in range(DEEP):
        (folder / f"nested{n}").write_text(f'import "nested{n + 1}"\n')
    with (folder / "large").open("wb") as large:
        large.truncate(2**26 + 1)
    for name, text in MODELS.items():
        (folder / f"{name}.apsi").write_text(text)
    return [folder / f"{name}.apsi" for name in MODELS]
