/* What the accelerator's files share. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>

#define NAMES(X) \
    X(T) X(abs) X(array_keys) X(assignable) X(bitwise_invert) X(dtype) X(equal) X(functions) \
    X(greater) X(greater_equal) X(has_plain_shapes) X(keys) X(less) X(less_equal) X(ndim) \
    X(negative) X(not_equal) X(plain_type) X(scalar_types) X(shape) X(updates) \
    X(view_keys) X(write)
#define AS_FIELD(name) PyObject *name;
extern struct names { NAMES(AS_FIELD) } names;

extern PyTypeObject *Array, Adapter, Attribute;
extern Py_ssize_t own_offset, dispatcher_offset;
#define OWN(array) (*(PyObject **)((char *)(array) + own_offset))
#define DISPATCHER(array) (*(PyObject **)((char *)(array) + dispatcher_offset))

/* Borrowed. NULL unless `x` is a wrapped array of this dispatcher that is no linked view. */
static inline PyObject *native_of(PyObject *x, PyObject *dispatcher) {
    int is_ours = Py_IS_TYPE(x, Array) && DISPATCHER(x) == dispatcher;
    return is_ours && OWN(x) != Py_None ? OWN(x) : NULL;
}

/* Whether there is a result, or an interruption. Any other error is for Python to raise again. */
static inline int is_settled(PyObject *result) {
    if (result || (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception))) return 1;
    PyErr_Clear();
    return 0;
}

PyObject *hold(PyObject *dispatcher, PyObject *native);
int is_plain(PyObject *native, PyObject *dispatcher);
long rank_of(PyObject *native);
int name_operators(void);
PyObject *install(PyObject *module, PyObject *cls);
PyObject *install_operators(PyObject *module, PyObject *cls);
PyObject *draw(PyObject *module, PyObject *args);
