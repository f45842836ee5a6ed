"""Redraw the pictures of the README and the tutorials, by running their code. Needs Chromium."""

import re
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
from PIL import Image
from playwright.sync_api import sync_playwright

import copula_transport as ct

HERE = Path(__file__).resolve().parent
PAGES = ("plots.md", "tutorial-markets.md", "tutorial-recordings.md")
# For each picture: the folder of its page, a name to look up, and its first and last element.
SHOTS = {
    "report": ("clusters", "SIM_BANK_1", "h1", ".overview"),
    "markets-groups": ("groups", "BANK_1", "h1", ".overview"),
    "markets-pairs": ("pairs", "", "#correlation h2", "#correlation"),
    "markets-links": ("links", "", "#links h2", "#links"),
    "markets-regimes": ("regimes", "", "h1", "header"),
    "recordings-people": ("people", "", "#known h2", "#known"),
    "recordings-states": ("states", "", "#known h2", "#known"),
    "recordings-difference": ("test", "", "h1", "#scalp"),
}


def run(page):
    names = {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if language == "python":
            exec(code, names)
        else:
            subprocess.run(re.sub(r"(?m)^\$ ", "", code), shell=True, check=True)


def shoot(page, picture, folder, name, first, last):
    page.goto(Path(folder, "report.html").resolve().as_uri())
    if name:
        page.fill("#find", name)
    top, end = (page.locator(part).bounding_box() for part in (first, last))
    height = end["y"] + end["height"] - top["y"] + 20
    clip = {"x": 0, "y": top["y"] - 4, "width": 900, "height": height}
    page.screenshot(path=picture, clip=clip, full_page=True)


def draw_copulas(picture):
    copulas = {
        "Unrelated": ct.target_copula("independence"),
        "Moving together": ct.family_copula("gaussian"),
        "Crashing together": ct.family_copula("clayton"),
        "A V: no correlation": ct.target_copula("v"),
    }
    figure, axes = plt.subplots(1, 4, figsize=(9, 2.6), layout="constrained")
    for ax, (title, copula) in zip(axes, copulas.items(), strict=True):
        ct.plot_copula(copula, colorbar=False, ax=ax)
        ax.set(title=title, xlabel="rank of x", ylabel="rank of y")
    figure.savefig(picture, dpi=100)


with TemporaryDirectory() as work, chdir(work), sync_playwright() as playwright:
    for name in PAGES:
        run(HERE.parent / name)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for name, shot in SHOTS.items():
        shoot(browser.new_page(viewport={"width": 900, "height": 700}), f"{name}.png", *shot)
    draw_copulas("copulas.png")
    for name in (*SHOTS, "copulas"):
        picture = Image.open(f"{name}.png").convert("RGB")
        picture.quantize(method=Image.Quantize.MAXCOVERAGE).save(
            HERE / f"{name}.png", optimize=True
        )
