import pypto
import torch
F32, F16, BF16 = pypto.DT_FP32, pypto.DT_FP16, pypto.DT_BF16
SIM = {"run_mode": pypto.RunMode.SIM}
T = pypto.Tensor


@pypto.frontend.jit(runtime_options=SIM)
def gate(x: T([32, 64], F16), w: T([64, 64], F16), y: T([32, 64], F32)):
    pypto.set_vec_tile_shapes(16, 64)
    pypto.set_cube_tile_shapes([32, 32], [64, 64], [64, 64])
    pypto.set_semantic_label("project")
    h = pypto.matmul(x, w, F32)
    pypto.set_semantic_label("activate")
    y[:] = pypto.exp(h)


gate(torch.rand(32, 64).half(), torch.rand(64, 64).half(), torch.empty(32, 64))
