"""The manual against the tools."""

import re

import pytest

from spacetime_clustering.algorithms.provider import TOOLS
from spacetime_clustering.tests.support.datasets import ROOT
from spacetime_clustering.tests.support.manual import pages

NAMES = [tool().name() for tool in TOOLS]


def page(name):
    return (ROOT / "docs" / name).read_text()


def in_parameter_tables(text):
    tables = re.findall(r"^\| Parameter \|.*?(?:\n\n|\Z)", text, re.DOTALL | re.MULTILINE)
    return {
        name for table in tables for row in table.splitlines() for name in re.findall("`(.*?)`", row[: row.find(" |")])
    }


@pytest.mark.parametrize("name", NAMES)
def test_each_tool_has_help_and_a_page_with_its_parameters_and_no_others(plugin, name):
    tool, own = plugin.provider.algorithm(name), page(f"{name}.md")
    assert tool.shortDescription().endswith(".")
    assert all(each.help() or each.isDestination() for each in tool.parameterDefinitions())
    with_shared = own + "".join(map(page, re.findall(r"parameters[^]]*]\(([\w-]+\.md)", own)))
    names = {each.name() for each in (*tool.parameterDefinitions(), *tool.outputDefinitions())}
    assert {each for each in names if f"`{each}`" not in with_shared} == set()
    assert in_parameter_tables(own) <= names


@pytest.mark.parametrize("name", ["inputs-and-outputs.md", "readings.md"])
def test_the_shared_pages_list_only_parameters_that_exist(plugin, name):
    names = {each.name() for tool in plugin.provider.algorithms() for each in tool.parameterDefinitions()}
    assert {"INPUT"} < in_parameter_tables(page(name)) <= names


def test_the_tables_of_settings_follow_their_declarations():
    assert [path.name for path, text in pages() if path.read_text("utf-8") != text] == [], "Run `make manual`."


def test_every_link_leads_to_a_file():
    for path in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md")):
        links = re.findall(r"]\(([^)#:]+)[)#]", path.read_text())
        assert [link for link in links if not (path.parent / link).exists()] == [], path


def test_the_readmes_figures_are_on_the_measured_pages():
    def figures(text):
        return set(re.findall(r"\d+\.\d+", text))

    headlines = (ROOT / "README.md").read_text("utf-8").split("## How well")[1].split("\n## ")[0]
    assert figures(headlines)
    assert figures(headlines) - figures(page("quality.md") + page("speed.md")) == set()
