"""On random graphs, asked about in random order, the gate agrees with a naive model of the tree."""

import random
from dataclasses import dataclass

import pytest

from fixtures import days_ago
from harness.wire import file_path, listing_path

GRAPHS = 6
NAMES = 8
RANGES = {"*": {1, 2, 3}, ">=2": {2, 3}, "<3": {1, 2}, "^1 || ^3": {1, 3}, "2.0.0": {2}, "^3": {3}}


@dataclass
class Release:
    state: str
    needs: dict


def random_graphs(chance):
    """Releases by (name, major version). Any name may need any other of its graph, so cycles abound."""
    releases = {}
    for graph in range(GRAPHS):
        names = [f"g{graph}-{n}" for n in range(NAMES)]
        for name in names:
            for major in (1, 2, 3):
                (state,) = chance.choices(["fine", "young", "denied"], [12, major > 1, 1])
                needed = chance.sample(names, chance.choice([0, 1, 1, 2, 2, 3]))
                releases[name, major] = Release(state, {each: chance.choice(list(RANGES)) for each in needed})
    return releases


def offered(releases):
    """The greatest fixed point: drop whatever lacks a dependency, until nothing does."""
    kept, previous = {key for key, release in releases.items() if release.state == "fine"}, None
    while kept != previous:
        previous = kept
        kept = {key for key in previous if not unmet(releases[key], previous)}
    return kept


def unmet(release, kept):
    return [name for name, text in release.needs.items() if not any((name, n) in kept for n in RANGES[text])]


def publish(registry, gate, releases, **rules):
    denials = ""
    for (name, major), release in releases.items():
        published = days_ago(1 if release.state == "young" else 100 * (4 - major))
        registry.npm(name, {f"{major}.0.0": published}, dependencies=release.needs)
        denials += f"deny npm {name} {major}.0.0\n" * (release.state == "denied")
    gate.use_allowlist(denials, **rules)


def ask_about_everything(gate, chance, releases):
    """Gives the reply to each download. Up to eight requests run at once, listings among them."""
    questions = [(key, file_path("npm", key[0], f"{key[1]}.0.0")) for key in releases]
    questions += [(None, listing_path("npm", name)) for name, major in releases if major == 1]
    chance.shuffle(questions)
    replies = {}
    while questions:
        batch = [questions.pop() for _ in range(min(len(questions), chance.choice([1, 1, 8])))]
        for key, pending in [(key, gate.send(path)) for key, path in batch]:
            replies[key] = pending.reply()
            assert replies[key].status in (200, 403), replies[key].body
    return {key: replies[key] for key in releases}


def assert_path_is_real(refusal, releases, clean):
    *parents, last = [step.partition("@") for step in refusal["path"]]
    for (name, _, version), (child, _, _) in zip(parents, [*parents[1:], last], strict=True):
        assert child in unmet(releases[name, int(version[0])], clean), refusal


@pytest.mark.parametrize("seed", range(4))
def test_downloads_agree_with_the_model_in_any_order(registry, gate, seed):
    chance = random.Random(seed)
    releases = random_graphs(chance)
    clean = offered(releases)
    own_rules = {"fine": "dependency", "young": "version-age", "denied": "deny-list"}
    expected = {key: None if key in clean else own_rules[release.state] for key, release in releases.items()}
    assert set(expected.values()) == {None, *own_rules.values()}

    publish(registry, gate, releases)
    replies = ask_about_everything(gate, chance, releases)
    assert {key: reply.rule for key, reply in replies.items()} == expected
    for reply in replies.values():
        if reply.rule == "dependency":
            assert_path_is_real(reply.json, releases, clean)

    suggestible = {None, *(f"pkg:npm/{name}@{major}.0.0" for name, major in clean)}
    assert {reply.json.get("suggestion") for reply in replies.values() if reply.rule} <= suggestible


@pytest.mark.parametrize("seed", range(4, 6))
def test_with_unbounded_fallback_listings_agree_with_it_too(registry, gate, seed):
    chance = random.Random(seed)
    releases = random_graphs(chance)
    clean = offered(releases)
    publish(registry, gate, releases, max_fallback="1000d")
    ask_about_everything(gate, chance, releases)
    for name, major in dict(sorted(clean)).items():
        assert gate.packument(name)["dist-tags"]["latest"] == f"{major}.0.0"
