"""What the public headers declare, and what the compiler makes of it."""

import re
import subprocess
import tempfile
from pathlib import Path

from command import ROOT


class Headers:
    def __init__(self, folder: Path = ROOT / "include") -> None:
        self.folder = folder
        self.texts = {
            path.name: re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)
            for path in sorted(folder.glob("dunnage/*.h"))
        }
        self.source = "".join(self.texts.values())
        self.structs = dict(re.findall(r"typedef struct (\w+) \{(.*?)\}", self.source, re.DOTALL))
        self.enums = {
            name: re.findall(r"(DN_\w+)[^,]*", body)
            for name, body in re.findall(r"typedef enum (\w+) \{(.*?)\}", self.source, re.DOTALL)
        }
        self.functions = {
            name: (result.strip(), " ".join(arguments.split()))
            for result, name, arguments in re.findall(r"DN_API ([^(;#]*?)(\w+)\(([^;]*)\);", self.source)
        }

    def fields(self, struct: str) -> dict[str, str]:
        """Return each field's type, as it is declared."""
        types = {}
        for line in self.structs[struct].split(";")[:-1]:
            line = " ".join(line.split())
            if function := re.fullmatch(r"(.*?)\(\*(\w+)\)\((.*)\)", line):
                types[function[2]] = f"{function[1]}(*)({without_names(function[3])})"
                continue
            first, *others = line.split(", ")
            kind, declared = re.fullmatch(r"(.*?)(\w+(?:\[.*\])?)", first).groups()
            for declarator in (declared, *others):
                name, bracket, length = declarator.partition("[")
                types[name] = kind.strip() + bracket + length
        return types

    def evaluate(self, rows: dict[str, list[str]], setup: str = "", flags=()) -> dict[str, list[float]]:
        """Return the values of C expressions, after the statements of `setup`."""
        lines = [f"#include <dunnage/{name}>" for name in self.texts]
        lines += ["#include <stdio.h>", "int main(void) {", setup]
        for key, values in rows.items():
            arguments = ", ".join(f"(double)({value})" for value in values)
            lines.append(f'printf("{key}{" %.17g" * len(values)}\\n", {arguments});')
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder, "evaluate")
            command = ["cc", "-xc", "-std=c11", f"-I{self.folder}", "-", "-o", program, *flags]
            subprocess.run(command, input="\n".join([*lines, "}"]), text=True, check=True)
            printed = subprocess.check_output(program, text=True)
        return {key: list(map(float, values)) for key, *values in map(str.split, printed.splitlines())}


def without_names(arguments: str) -> str:
    """Return the types of a function's arguments."""
    return arguments if arguments == "void" else re.sub(r" ?\w+(?=(\[\w+\])?(,|$))(?<!\[)", "", arguments)
