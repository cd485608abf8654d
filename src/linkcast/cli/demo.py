"""`linkcast demo`."""

from pathlib import Path

from linkcast.cli.flags import Report, RunFlags
from linkcast.cli.summary import say_backtest, summary_lines
from linkcast.cli.terminal import say, show


def demo(run: RunFlags, report: Report = Path("linkcast-demo.html")) -> None:
    """Predict who will write together next in a built-in, synthetic network."""
    from linkcast.api.predictor import fit
    from linkcast.api.text_files import PAGE_SUFFIXES
    from linkcast.io import check_output, read
    from linkcast.synthetic import collaborations

    check_output(report, suffixes=PAGE_SUFFIXES)
    say("A synthetic network of co-authors; every name is made up.")
    rows = collaborations(seed=run.seed)
    graph = read(rows)
    say(summary_lines(graph)[0])
    predictor = fit(graph, seed=run.seed)
    latest_authors = rows["source"].reverse().unique(maintain_order=True).head(3)
    show([predictor.predict(2, sources=latest_authors)])
    say_backtest(predictor)
    predictor.to_html(report, title="a synthetic network of co-authors")
    say(f"Wrote {report}: open it in a browser to search the suggestions.")
    say("Now try your own table: linkcast predict edges.csv")
