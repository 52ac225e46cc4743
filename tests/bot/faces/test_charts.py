import io

import pytest
from click.testing import CliRunner
from PIL import Image, ImageColor

from prcite_bot.faces import charts
from prcite_bot.faces.cli import main
from prcite_bot.present.model import Chart


def luminance(colour):
    red, green, blue = (((value / 255 + 0.055) / 1.055) ** 2.4 for value in ImageColor.getrgb(colour))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def test_it_is_legible_in_any_theme(tmp_path):
    picture = Image.open(io.BytesIO(charts.draw(Chart("trend", "PRs", (("2024", 1), ("2025", 3))), tmp_path)))
    assert picture.convert("RGBA").getchannel("A").getextrema() == (255, 255)
    assert picture.convert("RGB").getpixel((0, 0)) == ImageColor.getrgb(charts.BACKGROUND)
    for colour in (charts.INK, charts.MUTED, charts.BAR):
        assert (luminance(colour) + 0.05) / (luminance(charts.BACKGROUND) + 0.05) >= 7  # WCAG AAA


@pytest.mark.filterwarnings("error::UserWarning")
def test_names_stay_text(tmp_path):
    chart = Chart("ranking", "$x^$ " * 100, ((r"$\nope{$", 2), ("性能\x1b[2J", 1), ("long/" * 300, 1)))
    assert charts.draw(chart, tmp_path).startswith(b"\x89PNG")
    assert len(charts.alt_text(chart, 1024)) == 1024


@pytest.mark.parametrize(
    ("question", "name", "status", "words"),
    [
        ("merged PRs per month", "trend.png", 0, "Saved"),
        ("top authors", "top.SVG", 0, "Saved"),
        ("who wrote #112?", "none.png", 1, "only a trend or a ranking"),
        ("top authors", "missing/top.png", 1, "Cannot write"),
        ("top authors", "notes.txt", 2, "must end in"),
    ],
)
def test_ask_saves_the_chart_or_says_why_not(tmp_path, examples_data, examples, question, name, status, words):
    result = CliRunner().invoke(main, ["ask", question, "--chart", str(tmp_path / name), "--data", str(examples_data)])
    assert (result.exit_code, words in result.stderr, (tmp_path / name).exists()) == (status, True, status == 0)
