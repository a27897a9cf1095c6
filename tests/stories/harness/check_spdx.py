"""Prints what spdx-tools and the NTIA conformance checker say of each file. It runs in build/venv/sbom."""

import json
import sys

from ntia_conformance_checker import SbomChecker
from spdx_tools.spdx.parser.parse_anything import parse_file
from spdx_tools.spdx.validation.document_validator import validate_full_spdx_document


def verdict(path):
    faults = [fault.validation_message for fault in validate_full_spdx_document(parse_file(path))]
    return {"faults": faults, "ntia": SbomChecker(path, compliance="ntia").compliant}


print(json.dumps({path: verdict(path) for path in sys.argv[1:]}))
