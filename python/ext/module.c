#include "core.h"

PyMODINIT_FUNC PyInit__core(void);

/* By this threadpoolctl tells the module from others of its name. */
Py_EXPORTED_SYMBOL const char bale_python_module = 1;

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "bale._core", .m_size = -1};
    static PyMethodDef *const tables[] = {
        arrow_functions,   attribute_functions, block_functions,
        call_functions,    change_functions,    compute_functions,
        context_functions, create_functions,    dlpack_functions,
        file_functions,    group_functions,     group_change_functions,
        label_functions,   pack_functions,      part_functions,
        piece_functions,   proxy_functions,     store_functions,
        string_functions,  udf_functions,       NULL};
    PyObject *module = PyModule_Create(&definition);
    bool ready = module && add_errors(module) == 0 && add_handle_type(module) == 0 &&
                 start_context() == 0 &&
                 PyModule_AddStringConstant(module, "version", bale_version()) == 0;
    for (PyMethodDef *const *table = tables; ready && *table; table++)
        ready = PyModule_AddFunctions(module, *table) == 0;
    if (!ready)
        Py_CLEAR(module);
    return module;
}
