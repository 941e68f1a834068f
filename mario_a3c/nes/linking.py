"""Spares Numba work that it would repeat for each kernel, which shortens the first start.

This overrides private names of Numba's, so setup.cfg pins its version.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.core import codegen, compiler


class _LinkOnlyLibrary(codegen.JITCodeLibrary):
    """A kernel's code, which becomes machine code only as part of an entry point.

    Numba would optimise each kernel and make machine code of it, with all that it calls, and then
    do so again for its caller, all the way up.
    """

    is_inlined = False

    def _optimize_final_module(self) -> None:
        # The innermost kernels hold the loops over pixels, which need both rounds of optimising.
        calls_kernels = any(isinstance(called, type(self)) for called in self._linking_libraries)
        if not (self.is_inlined or calls_kernels):
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM makes no machine code for these
        super()._finalize_final_module()


class _KernelCompiler(compiler.Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.is_inlined = self.state.flags.forceinline
        return super().compile_extra(func)


def compile_kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Like `numba.njit`, for a function that Python never calls."""
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}  # the ways in from Python
    dispatcher = numba.njit(pipeline_class=_KernelCompiler, **options)(function)
    resolve = dispatcher.get_call_template

    def resolve_without_literals(arguments: Any, keywords: Any) -> Any:
        # Numba would compile the function again for each integer constant that is passed to it.
        return resolve(tuple(map(numba.types.unliteral, arguments)), keywords)

    dispatcher.get_call_template = resolve_without_literals
    return dispatcher
