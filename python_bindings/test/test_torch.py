"""PyTorch's tensors and operators, on the CPU and on a GPU."""

import heddle as hl
import pytest

torch = pytest.importorskip("torch")
operator = pytest.importorskip("heddle.torch").operator
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
on_each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])


def pair_sums(target):
    image, gain = hl.ImageParam(hl.Float(32), 2, "image"), hl.Param(hl.Float(32), "gain")
    x, y, xi = hl.vars("x y xi")
    f = hl.lambda_func(x, y, (image[2 * x, y] + image[2 * x + 1, y]) * gain)
    if "cuda" in target:
        f.gpu_tile(x, xi, 64)
    return f.compile_to_callable([image, gain], target)


@pytest.fixture(scope="module")
def pool():
    targets = ["host", "host-cuda"][: 1 + torch.cuda.is_available()]
    return operator(
        "tests::pool", *map(pair_sums, targets), shape=lambda image, gain: (image.shape[0], image.shape[1] // 2)
    )


@on_each_device
@pytest.mark.parametrize("dtype", [torch.bool, torch.uint8, torch.int64, torch.float16, torch.bfloat16, torch.float32])
def test_a_round_trip_keeps_the_pointer(device, dtype):
    tensor = torch.arange(60, device=device).to(dtype).reshape(5, 12)[1:, ::2].T
    buffer = hl.Buffer(tensor)
    back = torch.from_dlpack(buffer)
    assert (back.data_ptr(), back.stride(), back.dtype, back.device) == (
        tensor.data_ptr(),
        tensor.stride(),
        dtype,
        tensor.device,
    )
    assert buffer[3, 2] == tensor[2, 3].item()
    buffer[0, 1] = 0
    assert tensor[1, 0] == 0


@on_each_device
def test_views_and_empty_tensors_are_arguments(make_scale, device):
    scale = make_scale("host-cuda" if device == "cuda" else "host")
    source = torch.arange(600, dtype=torch.int32, device=device).reshape(20, 30)
    for view in source, source.T, source[3:, ::4], source[:0], source[:1].expand(4, 30):
        output = view.new_empty(view.shape)
        scale(view, 2, output)
        assert torch.equal(output, view * 2)


def test_a_tensor_without_memory_is_refused(scale):
    for tensor in torch.empty(2, 8, dtype=torch.int32, device="meta"), torch.zeros(2, 8, dtype=torch.int32).to_sparse():
        with pytest.raises(hl.HeddleError, match='"image'):
            scale(tensor, 1, torch.empty(2, 8, dtype=torch.int32))


@on_each_device
def test_an_operator_compiles_without_a_break(pool, device):
    def model(image):
        return pool(image + 1, 0.5).relu()

    compiled = torch.compile(model, fullgraph=True, dynamic=True)
    for width in 10, 300:
        image = torch.randn(7, width, device=device)
        assert torch.allclose(compiled(image), (image + 1).reshape(7, -1, 2).mean(2).relu(), atol=1e-6)
    torch.library.opcheck(pool, (image, 2.0))


def test_an_operator_takes_a_gradient():
    image, x = hl.ImageParam(hl.Float(32), 1), hl.Var()
    square = operator("tests::square", hl.lambda_func(x, image[x] * image[x]).compile_to_callable([image], "host"))
    square.register_autograd(
        lambda context, gradient: 2 * context.saved_tensors[0] * gradient,
        setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs),
    )
    values = torch.tensor([1.0, 3.0], requires_grad=True)
    square(values).sum().backward()
    assert values.grad.tolist() == [2, 6]


@needs_gpu
def test_an_operator_replays_from_a_cuda_graph(pool):
    image, graph = torch.zeros(64, 512, device="cuda"), torch.cuda.CUDAGraph()
    pool(image, 1.0)
    with torch.cuda.graph(graph):
        result = pool(image, 1.0)
    image.fill_(3)
    graph.replay()
    assert (result == 6).all()


@needs_gpu
@pytest.mark.parametrize("is_named", [False, True])
def test_a_call_is_ordered_on_a_side_stream(make_scale, is_named):
    scale, other = make_scale("host-cuda"), torch.cuda.Stream()
    source, output = torch.zeros(2, 1024, 1024, dtype=torch.int32, device="cuda")
    scale(source, 1, output)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(4_000_000_000)  # About two seconds, which outlast any stall of a busy host.
        source.fill_(7)
        scale(source, 3, output, stream=other if is_named else None)
        assert not torch.cuda.current_stream().query()
        assert (output == 21).all()


@needs_gpu
def test_a_tensor_on_the_wrong_device_is_named(scale):
    tensor = torch.zeros(2, 8, dtype=torch.int32, device="cuda")
    with pytest.raises(hl.HeddleError, match=r'"image.*must be on the CPU, but is on cuda:0'):
        scale(tensor, 1, tensor.cpu())
