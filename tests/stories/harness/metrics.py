"""/metrics, read strictly by the grammar of Prometheus's text format."""

import json
import re

NAME = r"[a-z_][a-z0-9_]*"
LABEL = rf'({NAME})=("(?:[^"\\\n]|\\["\\n])*")'
FAMILY = re.compile(rf"# HELP ({NAME}) [^\\\n]+\n# TYPE \1 (counter|gauge|histogram)\n((?:[^#\n].*\n)*)")
SAMPLE = re.compile(rf"({NAME})(?:\{{({LABEL}(?:,{LABEL})*)\}})? (-?\d+(?:\.\d+)?)")


class Metrics:
    def __init__(self, admin):
        reply = admin.raw.get("/metrics")
        assert reply.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8", reply.body
        self.text = reply.body.decode()
        assert not FAMILY.sub("", self.text)
        self.families, self.samples = [], {}
        for family, kind, lines in FAMILY.findall(self.text):
            assert family not in self.families
            assert family.endswith("_total") == (kind == "counter")
            self.families.append(family)
            for line in lines.splitlines():
                name, labels, *_, value = SAMPLE.fullmatch(line).groups("")
                assert name.removeprefix(family) in (
                    ["_bucket", "_sum", "_count"] if kind == "histogram" else [""]
                )
                key = name, frozenset((label, json.loads(text)) for label, text in re.findall(LABEL, labels))
                assert key not in self.samples
                self.samples[key] = float(value)

    def __call__(self, name, /, **labels):
        return self.samples["sandgate_" + name, frozenset(labels.items())]
