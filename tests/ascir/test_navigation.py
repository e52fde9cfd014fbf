import pytest

from tests.ascir.dumps import BUILDER, FINAL, FUNCTION, HINT, PARENT, Opened

TILE = """\
`z0z1t`: tile, the elements one pass holds in UB (TILE_IN, INNER)

size `z0z1t_size`, picked by the tiling solver; at most 7848 fits UB on 2201 (192 KiB)

split together with `z0z1T`

```text
z0z1  40000
├─ z0z1T  ceil(40000 / z0z1t_size) tiles
│  ├─ z0z1TB  ceil(ceil(40000 / z0z1t_size) / z0z1Tb_size) cores used
│  └─ z0z1Tb  z0z1Tb_size iterations per core
└─ z0z1t  z0z1t_size per tile  ◀ vectorized, innermost, last split of z0z1
```

sets the size of queue 0 and queue 1

To try a value, set it in `ascir.sizes`."""


@pytest.mark.parametrize("place", ["z0$0z1t(2)", "z0$0z1t_size: VAR", "{z0$0z1t:1}", "vector<z0$0z1t_size"])
def test_the_axis_hover(place):
    assert Opened(FINAL, arch=2201).hover(place) == TILE


@pytest.mark.parametrize(
    ("path", "place", "words"),
    [
        (FINAL, "Add(%$02", "in UB, queue 0 (VECIN): `32 * ceil(4 * z0z1t_size / 32) = 4000` bytes"),
        (FINAL, "{lo$0ad0.y", "coexists with `load1.y`\n\nread by `add0`"),
        (FINAL, "@st$0ore0", "`store0`: Store, on pipe AIV_MTE3"),
        (FINAL, "[5] a$0bs0 :", "calls per core: `z0z1Tb_size`\n\ntemporary of `8192` bytes in buffer 0"),
        (FINAL, "Que$0ue 1", "(VECCALC, VECOUT), double-buffered"),
        (FINAL, "que$0_id=0", "= 16000` bytes, 8% of UB on 2201"),
        (FINAL, "Graph: a$0dd", "UB: at least 32192 bytes"),
        (HINT, "z$00(0)", FINAL.name),
        (BUILDER, "sched.axis = [z$00", "`z0`: an axis of the computation"),
        (FUNCTION, "] g$0t0 :", "loop depth 1, predicate `preg_0`\n\ntemporary mask `gt0_temp_mask`"),
        (FUNCTION, "] Lo$0ad_load00 :", "in `local_5`"),
    ],
)
def test_other_hovers(path, place, words):
    assert words in Opened(path, sizes={"z0z1t_size": 1000}).hover(place)


def test_definitions_from_every_view():
    opened = Opened(FINAL)
    assert opened.lines("definition", "for %z0$0z1Tb") == ["z0z1Tb(4) : BLOCK_IN, size:z0z1Tb_size, from: {z0z1T}"]
    assert opened.lines("definition", "size:z0$0z1t_size") == ["z0z1t_size: VAR"]
    assert opened.lines("definition", "] a$0bs0.tmpbuf") == ["[5] abs0 : ascir.ops.Abs"]
    assert opened.lines("definition", "que$0_id=0") == ["Queue 0 [TPosition::VECIN, buf_num=2, depth=2]:"]


def test_references_in_every_view():
    starts = [line[:16] for line in Opened(FINAL).lines("references", "{a$0dd0.y}")]
    assert starts == ["%3 = ascir.ops.A", "%4 = ascir.ops.A", ".x = {add0.y}", "[4] add0.y"]


def test_a_vector_function_and_its_node_lead_to_each_other():
    [there] = Opened(PARENT).lines("definition", "Vf$0Node_0 : ")
    [back] = Opened(FUNCTION).lines("definition", "Graph: c$0")
    assert there.endswith("_VfSubgraph_0") and back.endswith("_VfNode_0 : ascir.ops.VectorFunc")
