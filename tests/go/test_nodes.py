import runpy
from pathlib import Path


def test_node_types_are_those_of_the_form():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "write_go_nodes.py"))
    assert script["NODES"].read_text(encoding="utf-8") == script["render"](), "run scripts/write_go_nodes.py"
