"""What we need of TensorFlow that it does not promise to keep, and which release it is."""

import tensorflow as tf

from ..._core.private import private

RELEASE = tuple(map(int, tf.__version__.split(".")[:2]))
_TAPES = "tensorflow.python.pywrap_tfe:TFE_Py_TapeSet"
_QUICKLY = "take its quickest paths"

EagerTensor = private("tensorflow:__internal__.EagerTensor", _QUICKLY, type("Absent", (), {}))
xla_context = private("tensorflow:__internal__.get_enclosing_xla_context", "run in `tf.function`")
barrier = private("tensorflow.compiler.tf2xla.python.xla:optimization_barrier", "run under XLA")
xla_svd = private("tensorflow.compiler.tf2xla.python.xla:svd", "decompose float64 under XLA")
# There is no public way to ask the tapes and forward accumulators what they watch.
nothing_records = private(f"{_TAPES}IsEmpty", _QUICKLY, lambda: False)
order_recorded = private(f"{_TAPES}PossibleGradientTypes", _QUICKLY, lambda tensors: 2)
stop_recording = private("tensorflow.python.eager.record:stop_recording", "mend eager gradients")
record = private("tensorflow.python.eager.record:record_operation", "mend eager gradients")

_TRACE = "pass wrapped arrays to `tf.function`"
_TYPES = "tensorflow.core.function.trace_type"
type_of_value = private(f"{_TYPES}:from_value", _TRACE)
NestType = private(f"{_TYPES}.custom_nest_trace_type:CustomNestTraceType", _TRACE)
