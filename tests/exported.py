"""Runs each kind of export on a data frame. Gives its predictions and any probabilities."""

import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from evonet import export

PYTHON_MAIN = """
import json, sys
sys.path.insert(0, sys.argv[1])
import exported_model as m
rows = json.load(sys.stdin)
assert [m.predict(row) for row in rows] == [m.predict([row[name] for name in m.COLUMNS]) for row in rows]
probabilities = [m.predict_proba(row) for row in rows if hasattr(m, "CLASSES")]
print(json.dumps([[m.predict(row) for row in rows], probabilities]))
"""
C_CLASSES = r"""double p[MODEL_CLASSES];
for (const char *c = model_labels[model_predict(&rows[i], p)]; *c; c++) printf("%02x", (unsigned char) *c);
for (int k = 0; k < MODEL_CLASSES; k++) printf(" %.17g", p[k]);"""
C_NUMBERS = r"""printf("%.17g", model_predict(&rows[i]));"""


def output_of(*command, stdin=None):
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def in_python(model, frame, folder):
    export(model, "python", folder / "exported_model.py")
    # -S hides every installed package.
    rows = json.dumps(frame.to_dict("records"))
    return json.loads(output_of(sys.executable, "-I", "-S", "-c", PYTHON_MAIN, folder, stdin=rows))


def in_onnx(model, frame, folder):
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    content = export(model, "onnx")
    onnx.checker.check_model(content, full_check=True)
    feed = {name: frame[name].to_numpy(float) for name in model.numeric}
    feed |= {name: frame[name].fillna("").to_numpy(object) for name in model.categorical}
    predictions, *rest = runtime.InferenceSession(content).run(None, feed)
    return predictions.tolist(), rest[0] if rest else []


def c_literal(value, is_text):
    if value != value:
        return "NULL" if is_text else "NAN"
    return '"' + "".join(f"\\{byte:03o}" for byte in value.encode()) + '"' if is_text else repr(value)


def in_c(model, frame, folder):
    gcc = shutil.which("gcc") or pytest.skip("gcc is not on PATH")
    assert not re.search(r"alloc\(", export(model, "c", folder / "model.c"))
    texts = model.categorical
    rows = ",".join(
        "{" + ",".join(c_literal(row[name], name in texts) for name in model.columns) + "}"
        for row in frame.to_dict("records")
    )
    body = C_CLASSES if model.target.classes else C_NUMBERS
    (folder / "main.c").write_text(
        f'#include <stdio.h>\n#include "model.c"\nmodel_row rows[] = {{{rows}}};\n'
        f'int main(void) {{ for (int i = 0; i < {len(frame)}; i++) {{ {body}\nputs(""); }} }}\n'
    )
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    output_of(gcc, *strict, folder / "main.c", "-o", folder / "main", "-lm")
    lines = [line.split() for line in output_of(folder / "main").splitlines()]
    if not model.target.classes:
        return [float(line[0]) for line in lines], []
    labels = {str(label).encode().hex(): label for label in model.target.classes}
    return [labels[line[0]] for line in lines], [[float(cell) for cell in line[1:]] for line in lines]


RUNNERS = [in_python, in_onnx, in_c]


def assert_agrees(run, model, frame, folder):
    predictions, probabilities = run(model, frame, folder)
    if model.target.classes:
        assert predictions == model.predict(frame).tolist()
        np.testing.assert_allclose(probabilities, model.predict_proba(frame), rtol=0, atol=1e-5)
    else:
        np.testing.assert_allclose(predictions, model.predict(frame), rtol=0, atol=1e-5)
