"""A cache miss: compiling a function for a device, or for the CPU where the device cannot."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from eagerops import _dtypes as dt
from eagerops._compiler.function import Function
from eagerops._compiler.graph import PAIRS, has_loop
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.rules import logs_warnings, multiplies
from eagerops._compiler.schemas import CONTROL_FLOW, KNOWN_DOMAINS
from eagerops._compiler.target import Target
from eagerops._compiler.types import Type
from eagerops._core.complex_session import ComplexSession
from eagerops._core.fallback import CpuFallback, DeviceWithFallback
from eagerops._core.signature import TensorSignature
from eagerops._errors import DeviceError, Error, UnsupportedError
from eagerops._runtime import events
from eagerops._runtime.device import CPU, Device
from eagerops._runtime.pool import Entry
from eagerops._runtime.session import Session

# On large inputs, a graph of more nodes than this may take long enough to need Ctrl-C.
_FEW_NODES = 8


class Plan(Entry):
    def __init__(
        self,
        function: Function,
        types: Sequence[Type | None],
        input_class: InputClass,
        device: Device,
    ) -> None:
        target = Target(device)
        model = function.model_for(target, types, input_class)
        self.multiplies = multiplies(model.graph)
        build = partial(
            device._sessions.build,
            model.SerializeToString(),
            custom_ops=any(each.domain not in KNOWN_DOMAINS for each in model.opset_import),
            multiplies=self.multiplies,
            plans_memory=function.plans_memory and device._is_cpu,
            logs_warnings=logs_warnings(model.graph),
        )
        has_bodies = any(node.op_type in CONTROL_FLOW for node in model.graph.node)
        is_always_long = function.may_take_long or has_loop(model.graph)
        is_long = is_always_long or has_bodies or len(model.graph.node) > _FEW_NODES

        def build_threaded(threads: int) -> Session:
            _count_session()
            return build(threads=threads, interruptible=is_long)

        _count_session()
        session = target.probe_for(model) or build(interruptible=is_always_long)
        super().__init__(session, None if device._memory else build_threaded)
        self.outputs = [output.name for output in model.graph.output]
        self.gives_complex = [output.doc_string == PAIRS for output in model.graph.output]
        self.prepare = function.preparation(types)
        declared = self.session.ort_session.get_outputs()
        self.gives_one_tensor = len(declared) == 1 and declared[0].type.startswith("tensor")
        self.last_result: TensorSignature | None = None


def _count_session() -> None:
    if events.current.event:
        events.current.event.sessions_built += 1


def make_plan(
    function: Function, types: Sequence[Type | None], input_class: InputClass, device: Device
) -> Plan:
    plan = _on_device_or_cpu(function, types, input_class, device)
    if any(plan.gives_complex) or any(x and x.dtype in dt.COMPLEX for x in types):
        wrapped = partial(ComplexSession, gives_complex=plan.gives_complex)
        plan.session = wrapped(plan.session)
        if build := plan.build_threaded:
            plan.build_threaded = lambda threads: wrapped(build(threads))
    return plan


def _on_device_or_cpu(
    function: Function, types: Sequence[Type | None], input_class: InputClass, device: Device
) -> Plan:
    def fallback(session: Session, cause: Error | None = None) -> CpuFallback:
        return CpuFallback(session, device, f"{function.name}({', '.join(map(str, types))})", cause)

    def for_cpu() -> Plan:
        # If the call itself is at fault, this raises the error that says so.
        return Plan(function, types, input_class, CPU)

    def on_cpu(cause: Error) -> Plan:
        plan = for_cpu()
        plan.session = fallback(plan.session, cause)
        if build := plan.build_threaded:
            plan.build_threaded = lambda threads: fallback(build(threads), cause)
        return plan

    try:
        plan = Plan(function, types, input_class, device)
    except Error as error:
        if device._is_cpu or isinstance(error, DeviceError | MemoryError):
            raise
        return on_cpu(type(error)(*error.args))  # A copy, which keeps no frames alive.
    if not device._is_cpu:
        for _, op, left in plan.session.placement():
            if left and op in CONTROL_FLOW:
                return on_cpu(UnsupportedError(f"there is no kernel for {op} on {device}"))
        plan.session = DeviceWithFallback(
            plan.session, function, plan.multiplies, lambda: fallback(for_cpu().session)
        )
    return plan
