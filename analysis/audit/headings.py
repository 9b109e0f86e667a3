"""An audit's CSV files keep the headings of the page, which users' scripts rely on."""

from dataclasses import replace

from analysis.typeset.blocks import Block, Table

_NULL = {"Null mean": "mean", "99.9%": "p999"}
# By table: the column of its `data` that fills a heading, where their names differ by more than
# letter case. A heading that has none, such as an interval's, keeps the cells as shown.
_FILLED_FROM = {
    "scores": {"Parsed": "parse_rate"},
    "nulls": _NULL,
    "intervals": {"What is resampled": "resampled"},
    "benchmarks": _NULL | {"Mean |SDR|": "observed"},
    "robustness": {"Mean |SDR|": "mean_abs_sdr"},
    "dimensions": {"Mean SDR": "mean_sdr", "SD of SDR": "sd"},
    "co_drift": {"Pearson ρ": "rho"},
    "ranks": {},
    "flips": {"Pass mark": "threshold", "Half-life": "half_life"},
    "checkpoints": {},
    "samples": {"Data revision": "revision", "Sample hash": "sample_sha256"},
}


def with_page_headings(block: Block) -> Block:
    """A table's unrounded figures under the page's headings, and its further columns after them."""
    if not isinstance(block, Table) or block.name not in _FILLED_FROM:
        return block
    keys, *rows = block.data
    sources = [_FILLED_FROM[block.name].get(each, each.lower()) for each in block.columns]
    further = [key for key in keys if key not in sources]
    data: list[list[object]] = [[*block.columns, *further]]
    for shown, row in zip(block.rows, rows, strict=True):
        cells = dict(zip(sources, shown, strict=True)) | dict(zip(map(str, keys), row, strict=True))
        data.append([cells[str(key)] for key in (*sources, *further)])
    return replace(block, data=data)
