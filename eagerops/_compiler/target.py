"""What a device can run, found by asking ORT to build a session for one node."""

from __future__ import annotations

import enum
import re

import onnx

from eagerops._compiler import attributes
from eagerops._compiler.inference import IR_VERSION
from eagerops._compiler.node import Node
from eagerops._compiler.schemas import KNOWN_DOMAINS
from eagerops._errors import DeviceError, Error, InvalidValueError, UnsupportedError
from eagerops._runtime.device import CPU, Device
from eagerops._runtime.session import Session

_REMEMBERED_ANSWERS = 4096
_NO_KERNEL = re.compile(
    "Could not find an implementation|Failed to find kernel|is under development|MLDataType for"
    "|not a registered function|No Op registered|Type Error|Provider type for"
)


class NoKernelError(UnsupportedError):
    """The provider lacks this op for these dtypes. Other refusals say more, so they win."""


class Providers(enum.Flag):
    """Whose kernels a rewrite answers."""

    CPU = enum.auto()
    CUDA = enum.auto()
    WEBGPU = enum.auto()
    OTHERS = enum.auto()
    DEVICES = CUDA | WEBGPU | OTHERS
    ALL = CPU | DEVICES


_PROVIDERS = {
    "CPUExecutionProvider": Providers.CPU,
    "CUDAExecutionProvider": Providers.CUDA,
    "WebGpuExecutionProvider": Providers.WEBGPU,
}


class Target:
    def __init__(self, device: Device, portable: bool = False) -> None:
        """A `portable` graph has what it takes to be right, and none of one provider's tuning."""
        self.device, self.is_portable = device, portable
        self.is_cpu = device._is_cpu
        # Whether a graph may be shaped for the speed of the CPU's kernels.
        self.is_tuned_for_cpu = self.is_cpu and not portable
        self.provider = _PROVIDERS.get(device.provider, Providers.OTHERS)
        self._last_probe: tuple[onnx.ModelProto, Session] | None = None

    def probe_for(self, model: onnx.ModelProto) -> Session | None:
        """The session that tried a node, if `model` is that very node, to save building one."""
        if self._last_probe is None or not self.is_cpu:
            return None
        probe, session = self._last_probe
        ours, theirs = (
            (each.opset_import, each.graph.node, each.graph.input, len(each.graph.output))
            for each in (probe, model)
        )
        return session if ours == theirs and not model.graph.initializer else None

    def refusal(
        self, node: Node, opset: int, host_work: bool = False, logs_warnings: bool = False
    ) -> Error | None:
        """Why the device cannot run `node` as it stands, or None if it can."""
        types = tuple(value.type if value else None for value in node.inputs)
        if any(each and each.dtype is None for each in types):
            return None  # It follows a custom op, so only the whole model can be tried.
        device = CPU if host_work else self.device
        version = node.schema.version if node.schema else node.opset or 1
        opsets = {"": opset, node.domain: version} if node.domain else {"": opset}
        key = node.op_type, *opsets.items(), types, node.outputs, attributes.key_of(node.attributes)
        if key in device._kernels:
            return device._kernels[key]
        answer = self._try(device, node, opsets, logs_warnings)
        if len(device._kernels) >= _REMEMBERED_ANSWERS:
            device._kernels.clear()
        if node.schema:  # A custom op's library may be loaded later.
            device._kernels[key] = answer
        return answer

    def _try(
        self, device: Device, node: Node, opsets: dict[str, int], logs_warnings: bool
    ) -> Error | None:
        if not device._is_cpu and not all(value.type.is_tensor for value in node.present):
            return no_kernel(node, device)  # ORT's Python interface keeps sequences on the host.
        inputs = {f"x{position}": value for position, value in enumerate(node.inputs) if value}
        outputs = [f"y{position}" for position in range(node.outputs)]
        names = [f"x{position}" if value else "" for position, value in enumerate(node.inputs)]
        graph = onnx.GraphProto(
            name="probe",
            node=[node.to_proto(names, outputs)],
            input=[
                onnx.helper.make_value_info(name, x.type.to_proto()) for name, x in inputs.items()
            ],
            output=[onnx.ValueInfoProto(name=name) for name in outputs],
        )
        model = model_of(graph, opsets)
        custom = node.domain not in KNOWN_DOMAINS
        try:
            session = device._sessions.build(
                model.SerializeToString(), custom_ops=custom, logs_warnings=logs_warnings
            )
        except (DeviceError, MemoryError):
            raise  # These say nothing about the kernel, so they must not be remembered.
        except Error as error:
            text = str(error)
            if node.schema is None and "not a registered function" in text:
                return InvalidValueError(
                    f"there is no such op in the domain {node.domain!r}; "
                    "load its library with eo.load_op_library"
                )
            return (
                no_kernel(node, device) if _NO_KERNEL.search(text) else error.with_traceback(None)
            )
        if not device._is_cpu and any(on_cpu for _, _, on_cpu in session.placement()):
            return no_kernel(node, device)
        self._last_probe = model, session
        return None


def model_of(graph: onnx.GraphProto, opsets: dict[str, int]) -> onnx.ModelProto:
    imports = [onnx.helper.make_opsetid(*each) for each in opsets.items()]
    return onnx.ModelProto(ir_version=IR_VERSION, graph=graph, opset_import=imports)


def no_kernel(node: Node, device: Device) -> NoKernelError:
    types = ", ".join(str(value.type) for value in node.present)
    return NoKernelError(f"there is no kernel for {node.op_type}({types}) on {device}")
