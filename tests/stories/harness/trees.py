"""Dependency trees that several stories need, and the steps of a path through one."""

from fixtures import days_ago

OLD_AND_YOUNG = {"1.0.0": days_ago(400), "2.0.0": days_ago(1)}
DAY_OLD = {"1.0.0": days_ago(1)}
CLEAN_TREE = {"app": "1.0.0", "middle": "1.0.0", "leaf": "1.0.0"}


def publish_hijack(registry, ecosystem):
    """Above CLEAN_TREE are releases 1.1.0, old enough themselves, which lead to the day-old `payload`."""
    for name, dependency in (("app", "middle"), ("middle", "leaf")):
        for version, age in (("1.0.0", 400), ("1.1.0", 5)):
            if ecosystem == "npm":
                registry.npm(name, {version: days_ago(age)}, dependencies={dependency: f"^{version}"})
            else:
                registry.pypi(name, {version: days_ago(age)}, requires=[f"{dependency}>={version}"])
    publish = getattr(registry, ecosystem)
    payload = {"dependencies": {"payload": "*"}} if ecosystem == "npm" else {"requires": ["payload"]}
    publish("leaf")
    publish("leaf", {"1.1.0": days_ago(5)}, **payload)
    publish("payload", DAY_OLD)


def steps(answer):
    """The `path` of an answer, spelled as on npm."""
    return [step.replace("==", "@") for step in answer["path"]]


def names_on_path(answer):
    return [step[0] + step[1:].partition("@")[0] for step in steps(answer)]
