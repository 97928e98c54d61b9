/* Calls exports from CPython. An argument that is already what the entry takes goes straight through; support.py
   converts any other, and words the errors. The generated tables that follow this text describe the exports. */

/* CPython's stable ABI, so that no header of its is needed. The symbols are weak, so that C can load the library too.
 */
typedef struct Object {
  ptrdiff_t references;
  struct Object* type;
} Object;

typedef struct {
  void* data;
  Object* owner;
  ptrdiff_t bytes, item_bytes;
  int is_read_only, rank;
  const char* format;
  ptrdiff_t *shape, *strides, *suboffsets;
  void* internal;
} View;

typedef struct {
  const char* name;
  void* function;
  int convention;
  const char* doc;
} Method;

typedef struct {
  int kind;
  void* function;
} Slot;

typedef struct {
  Object head;
  void *init, *index, *copy;
  const char *name, *doc;
  ptrdiff_t state_bytes;
  Method* methods;
  Slot* slots;
  void *traverse, *clear, *free;
} ModuleDefinition;

enum { METH_O = 0x08, METH_FASTCALL = 0x80, PY_MOD_EXEC = 2, PY_FILE_INPUT = 257 };
enum { BUF_WRITABLE = 0x01, BUF_FORMAT = 0x04, BUF_C_CONTIGUOUS = 0x38 };

#define PYTHON extern __attribute__((weak))
PYTHON Object PyFloat_Type, PyLong_Type, PyBool_Type;
PYTHON void Py_DecRef(Object*), Py_IncRef(Object*), PyErr_Clear(void), PyBuffer_Release(View*);
PYTHON void PyEval_RestoreThread(void*), *PyEval_SaveThread(void), *PyMem_Malloc(size_t), PyMem_Free(void*);
PYTHON int PyObject_GetBuffer(Object*, View*, int), PyTuple_SetItem(Object*, ptrdiff_t, Object*);
PYTHON double PyFloat_AsDouble(Object*);
PYTHON long long PyLong_AsLongLongAndOverflow(Object*, int*), PyLong_AsLongLong(Object*);
PYTHON Object *PyFloat_FromDouble(double), *PyLong_FromLongLong(long long), *PyBool_FromLong(long);
PYTHON Object *PyTuple_New(ptrdiff_t), *PyTuple_GetItem(Object*, ptrdiff_t), *Py_BuildValue(const char*, ...);
PYTHON Object *PyObject_CallFunctionObjArgs(Object*, ...), *PyObject_CallFunction(Object*, const char*, ...);
PYTHON Object *PyObject_CallMethod(Object*, const char*, const char*, ...), *PyErr_NoMemory(void);
PYTHON Object *PyCFunction_NewEx(Method*, Object*, Object*), *PyDict_GetItemString(Object*, const char*);
PYTHON Object *Py_CompileString(const char*, const char*, int), *PyEval_EvalCode(Object*, Object*, Object*);
PYTHON Object *PyModule_GetDict(Object*), *PyModuleDef_Init(ModuleDefinition*), *PyEval_GetBuiltins(void);

typedef struct {
  const char* formats; /* the letters of Python's struct module that may stand for its element */
  int item_bytes;
  int rank;
  bool is_written;
  bool is_plain; /* else support.py has to see each value */
} Port;

typedef struct {
  int size_count, input_count, output_count, axis_count;
  const Port* ports;
  const int* size_axes; /* among the axes of all ports in turn, the one that gives each size name */
  size_t workspace_bytes;
  void (*shapes)(const int64_t* sizes, int64_t* axes);
  int (*enter)(const int64_t* sizes, void** buffers, void* workspace);
} Export;

static const Export* export_at(int64_t index);
static const char* support_source(void);

/* The items of the tuple that a bound function keeps. For each port, what makes its array follows, and a dtype. */
enum { BOUND_INDEX, BOUND_SUPPORT, BOUND_PORTS };

/* A buffer: an array's, or a number that needs no array. */
typedef struct {
  View view; /* which has no owner unless it must be released */
  union {
    double real;
    int64_t integer;
    bool truth;
  } number;
} Held;

static bool is_number(const Port* port) { return port->rank == 0 && port->is_plain; }

static bool hold_number(const Port* port, Object* value, Held* held) {
  int overflows = 0;
  if (*port->formats == 'd' && value->type == &PyFloat_Type) {
    held->number.real = PyFloat_AsDouble(value);
  } else if (*port->formats == 'd' && value->type == &PyLong_Type) {
    held->number.real = (double)PyLong_AsLongLongAndOverflow(value, &overflows);
  } else if (*port->formats == 'q' && value->type == &PyLong_Type) {
    held->number.integer = PyLong_AsLongLongAndOverflow(value, &overflows);
  } else if (*port->formats == '?' && value->type == &PyBool_Type) {
    held->number.truth = PyLong_AsLongLong(value) != 0;
  } else {
    return false;
  }
  held->view.data = &held->number;
  return !overflows;
}

static bool hold_as_it_is(const Port* port, Object* value, Held* held) {
  View* view = &held->view;
  if (PyObject_GetBuffer(value, view, BUF_C_CONTIGUOUS | BUF_FORMAT | (port->is_written ? BUF_WRITABLE : 0)) != 0) {
    PyErr_Clear();
    view->owner = NULL;
    return false;
  }
  const char* format = port->formats;
  while (*format && *format != view->format[0]) ++format;
  bool fits = *format && !view->format[1] && view->item_bytes == port->item_bytes && view->rank == port->rank &&
              ((uintptr_t)view->data & (uintptr_t)(port->item_bytes - 1)) == 0;
  if (!fits) PyBuffer_Release(view);
  return fits;
}

/* Takes over the reference to the array, which is null after an error. */
static bool hold_array(Object* array, Held* held) {
  bool is_held = array && PyObject_GetBuffer(array, &held->view, BUF_C_CONTIGUOUS) == 0;
  Py_DecRef(array);
  return is_held;
}

static Object* tuple_of(const int64_t* axes, int rank) {
  Object* shape = PyTuple_New(rank);
  for (int axis = 0; shape && axis < rank; ++axis) PyTuple_SetItem(shape, axis, PyLong_FromLongLong(axes[axis]));
  return shape;
}

/* One call in progress. */
typedef struct {
  const Export* export;
  Object* bound;
  Object* support;
  Held* held;
  int64_t* sizes;
} Call;

static bool hold_inputs(const Call* call, Object* const* arguments, int64_t* axes) {
  for (int i = 0; i < call->export->input_count; ++i) {
    const Port* port = &call->export->ports[i];
    Held* held = &call->held[i];
    if (is_number(port) && hold_number(port, arguments[i], held)) continue;
    if (!(port->is_plain && hold_as_it_is(port, arguments[i], held)) &&
        !hold_array(PyObject_CallMethod(call->support, "convert", "iO", i, arguments[i]), held))
      return false;
    for (int axis = 0; axis < port->rank; ++axis) *axes++ = held->view.shape[axis];
  }
  return true;
}

static bool check_input(const Call* call, int i, const int64_t* axes) {
  const View* view = &call->held[i].view;
  int rank = call->export->ports[i].rank;
  for (int axis = 0; axis < rank; ++axis) {
    if (view->shape[axis] == axes[axis]) continue;
    PyObject_CallMethod(call->support, "refuse_shape", "iON", i, view->owner, tuple_of(axes, rank));
    return false;
  }
  return true;
}

static bool make_output(const Call* call, int i, const int64_t* axes) {
  const Port* port = &call->export->ports[i];
  Held* held = &call->held[i];
  held->view.data = &held->number;
  if (is_number(port)) return true;
  Object* shape = tuple_of(axes, port->rank);
  if (!shape) return false;
  Object* array = PyObject_CallFunctionObjArgs(PyTuple_GetItem(call->bound, BOUND_PORTS + 2 * i), shape,
                                               PyTuple_GetItem(call->bound, BOUND_PORTS + 2 * i + 1), NULL);
  Py_DecRef(shape);
  return hold_array(array, held);
}

static bool prepare(const Call* call, Object* const* arguments) {
  const Export* export = call->export;
  int64_t axes[export->axis_count + 1];
  if (!hold_inputs(call, arguments, axes)) return false;
  for (int size = 0; size < export->size_count; ++size) call->sizes[size] = axes[export->size_axes[size]];
  export->shapes(call->sizes, axes);
  const int64_t* own = axes;
  for (int i = 0; i < export->input_count + export->output_count; own += export->ports[i++].rank)
    if (!(i < export->input_count ? check_input : make_output)(call, i, own)) return false;
  return true;
}

static bool enter(const Call* call) {
  const Export* export = call->export;
  void* buffers[export->input_count + export->output_count + 1];
  for (int i = 0; i < export->input_count + export->output_count; ++i) buffers[i] = call->held[i].view.data;
  void* workspace = export->workspace_bytes ? PyMem_Malloc(export->workspace_bytes) : NULL;
  if (export->workspace_bytes && !workspace) return PyErr_NoMemory();
  void* thread = PyEval_SaveThread();
  int status = export->enter(call->sizes, buffers, workspace);
  PyEval_RestoreThread(thread);
  PyMem_Free(workspace);
  if (status != 0) PyObject_CallMethod(call->support, "raise_status", "i", status);
  return status == 0;
}

static Object* result_at(const Call* call, int i) {
  const Port* port = &call->export->ports[i];
  const Held* held = &call->held[i];
  if (!port->is_plain) return PyObject_CallMethod(call->support, "present", "iO", i, held->view.owner);
  if (!is_number(port)) return Py_IncRef(held->view.owner), held->view.owner;
  if (*port->formats == 'd') return PyFloat_FromDouble(held->number.real);
  return *port->formats == 'q' ? PyLong_FromLongLong(held->number.integer) : PyBool_FromLong(held->number.truth);
}

static Object* results(const Call* call) {
  int first = call->export->input_count, count = call->export->output_count;
  if (count < 2) return count == 1 ? result_at(call, first) : Py_BuildValue("");
  Object* all = PyTuple_New(count);
  for (int i = 0; all && i < count; ++i) {
    Object* result = result_at(call, first + i);
    if (!result) return Py_DecRef(all), NULL;
    PyTuple_SetItem(all, i, result);
  }
  return all;
}

/* The module's own function has seen to the number of arguments. */
static Object* call_export(Object* bound, Object* const* arguments, ptrdiff_t count) {
  const Export* export = export_at(PyLong_AsLongLong(PyTuple_GetItem(bound, BOUND_INDEX)));
  int port_count = (int)count + export->output_count;
  Held held[port_count + 1];
  int64_t sizes[export->size_count + 1];
  for (int i = 0; i < port_count; ++i) held[i].view.owner = NULL;
  Call call = {export, bound, PyTuple_GetItem(bound, BOUND_SUPPORT), held, sizes};
  Object* result = prepare(&call, arguments) && enter(&call) ? results(&call) : NULL;
  for (int i = 0; i < port_count; ++i)
    if (held[i].view.owner) PyBuffer_Release(&held[i].view);
  return result;
}

static Object* bind(Object* unused, Object* bound) {
  static Method method = {"call", call_export, METH_FASTCALL};
  return PyCFunction_NewEx(&method, bound, NULL);
}

static bool execute(const char* source, Object* globals) {
  Object* code = Py_CompileString(source, "<scalyc>", PY_FILE_INPUT);
  Object* result = code ? PyEval_EvalCode(code, globals, globals) : NULL;
  Py_DecRef(code);
  Py_DecRef(result);
  return result != NULL;
}

/* Gives a function for each export. support.py has its own globals, so that no export's name can hide one. */
Object* scaly_python_open(const char* build) {
  static Method method = {"bind", bind, METH_O};
  Object* globals = Py_BuildValue("{sOss}", "__builtins__", PyEval_GetBuiltins(), "__name__", "builtins");
  Object* calls = NULL;
  if (globals && execute(support_source(), globals))
    calls = PyObject_CallFunction(PyDict_GetItemString(globals, "bind_exports"), "sN", build,
                                  PyCFunction_NewEx(&method, NULL, NULL));
  Py_DecRef(globals);
  return calls;
}

/* `import x` takes x.so before x.py, so the library is a module too: one that runs the other's text. */
static int run_module(Object* module) {
  const char* source =
      "with open(__file__[:-2] + 'py', 'rb') as _file:\n"
      "    exec(compile(_file.read(), _file.name, 'exec'))\n";
  Object* globals = PyModule_GetDict(module);
  Py_DecRef(PyObject_CallMethod(globals, "setdefault", "sO", "__builtins__", PyEval_GetBuiltins()));
  return execute(source, globals) ? 0 : -1;
}

static Object* define_module(const char* name) {
  static Slot slots[] = {{PY_MOD_EXEC, run_module}, {0}};
  static ModuleDefinition definition = {.head = {1}, .slots = slots};
  definition.name = name;
  return PyModuleDef_Init(&definition);
}
