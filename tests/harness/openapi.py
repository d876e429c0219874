import jsonschema
import yaml

from harness.programs import ROOT

DOCUMENT = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())
OPERATIONS = {
    (method.upper(), path): operation
    for path, item in DOCUMENT["paths"].items()
    for method, operation in item.items()
    if method != "parameters"
}


def strict(schema):
    """With references resolved, and each object closed to fields that it doesn't list."""
    if isinstance(schema, list):
        return [strict(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        _, _, section, name = schema["$ref"].split("/")
        return strict(DOCUMENT["components"][section][name])
    closed = {"additionalProperties": False} if "properties" in schema else {}
    return {**closed, **{key: strict(value) for key, value in schema.items()}}


def check(method, path, status, body):
    responses = OPERATIONS[method, path]["responses"]
    jsonschema.validate(
        body, strict(responses.get(str(status)) or responses["default"])["content"]["application/json"]["schema"]
    )
