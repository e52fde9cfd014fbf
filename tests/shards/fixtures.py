"""Small sharded repositories, as fixture text."""

SCRIPT = "scripts/ci/gen_ops_soc.py"
LIST = "scripts/ci/ascend910b/ops_transformer_operator_list.yaml"

TRANSFORMER = f"""//- {SCRIPT}
black_list = ["banned"]
op_level_list = ["send", "recv"]
group_op_dict = {{"ascend910b": {{"attention": 3}}}}

def should_skip_directory(name):
    skip_dirs = {{"experimental", "build"}}
    return name in skip_dirs
"""
CHUNKED = f"""//- {SCRIPT}
GROUPING_CONFIGS = {{"default": {{0: ["matmul"], 1: ["absent"]}}, "ascend950": {{}}}}
"""


def path_of(name, category="ops"):
    return f"{category}/{name}/op_host/{name}_def.cpp"


def operator(name, body='AICore().AddConfig("ascend910b");', category="ops"):
    return f"//- {path_of(name, category)}\n{body}\n"


def operators(names):
    return "".join(map(operator, names.split()))


def listed(text):
    return f"//- {LIST}\n{text}"


def gen(**counts):
    scripts = (f"Type-{name}-{k}.sh" for name, count in counts.items() for k in range(count))
    return "".join(f"//- build/binary/ascend910b/gen/{script}\n\n" for script in scripts)
