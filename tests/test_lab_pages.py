import re

from browser import open_page, overflows  # noqa: F401
from test_lab import GENETIC, lesson
from test_recorder import Branches

import evonet

# ruff: noqa: F811

LINES = """[...document.querySelectorAll('#mating tr')].map((row) => ({
    label: row.querySelector('th').textContent,
    cells: [...row.querySelectorAll('.gene')].map((cell) => [cell.textContent, [...cell.classList]]),
}))"""


def genomes_shown(page):
    return page.locator("#population .genome").all_text_contents()


def test_what_is_drawn_and_told_rebuilds_the_next_generation(open_page, tmp_path):
    lab = evonet.lab("x-squared", generations=3, mutation_rate=1)
    page, flips = open_page(lab.save(tmp_path / "page.html")), 0
    for number in range(3):
        assert page.inner_text("#generation") == f"Generation {number} of 3"
        population, children = genomes_shown(page), []
        for _ in range(2):
            first, second, *lines = page.evaluate(LINES)
            parents = [population[int(line["label"].split("#")[1]) - 1] for line in (first, second)]
            cut = int(re.match(r"Cut after gene (\d)\.", page.inner_text("#story"))[1])
            assert [at for at, (_, looks) in enumerate(first["cells"]) if "cut" in looks] == [cut]
            for line in lines:
                if line["label"].startswith("Child"):
                    own = len(children) % 2
                    children.append(list(parents[own][:cut] + parents[1 - own][cut:]))
                    assert ["b" in looks for _, looks in line["cells"]] == [own] * cut + [1 - own] * (8 - cut)
                for at in (at for at, (_, looks) in enumerate(line["cells"]) if "changed" in looks):
                    children[-1][at], flips = str(1 - int(children[-1][at])), flips + 1
                assert [gene for gene, _ in line["cells"]] == children[-1]
            page.keyboard.press("n")
        assert genomes_shown(page) == ["".join(child) for child in children]
    assert flips


def test_every_lesson_is_driven_by_mouse_and_keyboard(open_page, tmp_path):
    for name in GENETIC:
        page, runs = open_page(lesson(name).save(tmp_path / f"{name}.html")), lesson(name).runs
        if len(runs) > 1:
            page.click("#runs button:last-child")
        frames = runs[-1]["frames"]
        page.click("#forward")
        page.keyboard.press("ArrowRight")
        assert genomes_shown(page) == ["".join(one["genes"]) for one in frames[2]["members"]]
        page.keyboard.press("b")
        assert page.inner_text("#pair") == f"Pair {frames[1]['pairs']} of {frames[1]['pairs']}"
        if name == "grammar":
            page.click("#population tbody tr:nth-child(2)")
            page.keyboard.press("j")
            assert page.inner_text("#decoded-title").startswith("#3 decoded")
            for waiting in (4, 3, 2, 1, 0):
                page.keyboard.press("r")
                assert page.locator("#portrait .waiting").count() == waiting
        page.fill("#slider", str(len(frames) - 1))
        assert page.inner_text("#story") == "The run ended here."
        assert not overflows(page), name
        page.set_viewport_size({"width": 360, "height": 700})
        page.keyboard.press("ArrowLeft")
        assert not overflows(page), name
        page.keyboard.press("p")
        assert page.inner_text("#play") == "Pause"
        page.close()

    page = open_page(lesson("surgeon").save(tmp_path / "surgeon.html"), width=360)
    for shown in ([], ["Magnitude"], ["Magnitude", "OBD"]):
        page.keyboard.press("ArrowRight")
        assert page.locator("text[font-weight]").all_text_contents() == ["Minimum", *shown]
    page.click("button:has-text('OBS')")
    assert page.locator("text[font-weight]").count() == 4 and not overflows(page)


def test_odd_runs_and_hostile_text_show_in_a_notebooks_frame(open_page, tmp_path, ring):
    hostile = "</script><img src=x onerror=alert(1)>\"'&amp;"
    drawn, tree = evonet.Recorder(hostile, note=lambda genes: hostile), evonet.Recorder()
    evonet.optimize(
        lambda genes: 0, length=300, bounds=(0, 1), loop="random", generations=1, callbacks=[drawn]
    )
    evonet.evolve(*ring, encoding=Branches, population=4, generations=1, cv=None, epochs=5, callbacks=[tree])
    notebook = tmp_path / "notebook.html"
    notebook.write_text(
        "<link rel=icon href=data:,>" + drawn._repr_html_() + tree._repr_html_(), encoding="utf-8"
    )
    _, first, second = open_page(notebook).frames
    assert first.inner_text("h1") == first.inner_text("#population small") == hostile
    assert "drawn at random" in first.inner_text("#story")
    assert "Showing the first 256 genes" in first.inner_text("#population-note")
    assert "('<b>', ())" in second.inner_text("#mating") and second.locator("#portrait svg").count() == 1
