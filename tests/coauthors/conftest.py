import numpy as np
import polars as pl
import pytest

import linkcast as lc


@pytest.fixture(scope="session")
def papers():
    """Twelve years of papers in five fields. Authors write with their co-authors, and with those of them."""
    rng = np.random.default_rng(0)
    known = {author: [author] for author in range(150)}
    rows = []
    for number in range(420):
        team = [int(rng.integers(50 + number * 100 // 420))]
        for _ in range(rng.integers(0, 4)):
            near = rng.choice(known[rng.choice(known[team[0]])])
            team.append(
                int(near if rng.random() < 0.75 else team[0] % 5 + 5 * rng.integers(10 + number // 21))
            )
        for author in team:
            known[author] = sorted({*known[author], *team})
        title = " ".join(f"word{team[0] % 5}x{word}" for word in rng.integers(30, size=3))
        rows.append({"title": title, "authors": [f"A{it}" for it in team], "year": 2000 + number // 35})
    return pl.DataFrame(rows)


@pytest.fixture(scope="session")
def graph(papers):
    return lc.read(papers)
