"""Runs a model's code as a notebook runs a cell. All but `start` is in the memory snapshot, so holds no JavaScript."""

import ast, asyncio, builtins, io, json, linecache, random, signal, sys, textwrap, time, traceback, types, warnings
from importlib.util import find_spec
from inspect import CO_COROUTINE

OWN_FILE = "<toolpool>"
CODE_FILES = ("<cell ", "/workspace/")

host = None  # what worker.js offers
namespace = sys.modules["__main__"].__dict__
cell = None  # the one that is running
cells = 0


class Cell:
    def __init__(self):
        self.task = asyncio.current_task()
        self.is_stopping = False
        self.was_interrupted = False


class ToolError(Exception):
    __module__ = "builtins"

    def __init__(self, message, code):
        super().__init__(message)
        self.message, self.code = message, code


class Tools:
    """Any name gives a function: the page refuses those that are no tool, in words that list the tools."""

    def __init__(self, names):
        self.__names = names

    def __dir__(self):
        return self.__names

    def __repr__(self):
        return f"<tools: {', '.join(self.__names)}>"

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return self[name]

    def __getitem__(self, name):
        async def call(args=None, /, **fields):
            try:
                text = json.dumps({**({} if args is None else args), **fields}, allow_nan=False)
            except (TypeError, ValueError) as error:
                raise ToolError(f"The arguments must be one dict of JSON values: {error}", "invalid_arguments") from None
            reply = json.loads(await host.call(str(name)[:200], text))
            if "error" in reply:
                raise ToolError(**reply["error"])
            return json.loads(reply.get("json", "null"))

        call.__qualname__ = f"tools.{name}"
        return call


def on_interrupt(_signal, frame):
    """The signal comes at every probe of a stop. It must hit neither the event loop nor the cell's own clean-up."""
    entries = (evaluate.__code__, take_figures.__code__)
    while frame and frame.f_code not in entries and not frame.f_code.co_filename.startswith(CODE_FILES):
        frame = frame.f_back
    if not frame or not cell:
        return
    if asyncio.current_task() is cell.task:
        if cell.was_interrupted:
            return
        cell.was_interrupted = True
    raise KeyboardInterrupt


def stop():
    """For a cell that is waiting, and so runs nothing that a signal could hit."""
    if not cell:
        return
    cell.is_stopping = True
    for task in asyncio.all_tasks():
        if task is not cell.task or not cell.was_interrupted:
            task.cancel()


@types.coroutine
def interruptible(coroutine):
    """Awaits it, and turns the cancel of a stop into a KeyboardInterrupt at the `await` where it stands."""
    resume, value = coroutine.send, None
    while True:
        try:
            awaited = resume(value)
        except StopIteration as end:
            return end.value
        try:
            resume, value = coroutine.send, (yield awaited)
        except BaseException as error:
            resume, value = coroutine.throw, error
            if cell.is_stopping and not cell.was_interrupted:
                cell.was_interrupted, value = True, KeyboardInterrupt()


def sleep(seconds):
    """The built-in one reads no signal until it is over."""
    end = time.monotonic() + seconds
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    while (left := end - time.monotonic()) > 0:
        if host.nap(left * 1000):
            on_interrupt(signal.SIGINT, sys._getframe())


def no_input(prompt=""):
    raise EOFError("There is nobody to answer input(). Put the value in the code.")


def unindented(source):
    """`dedent` also empties each line of spaces, even in a string, so it is only for code that is indented as a whole."""
    return source if any(line[:1].strip() for line in source.splitlines()) else textwrap.dedent(source)


async def evaluate(source, name):
    """Gives the text of the last expression, if there is one to show."""
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    tree = compile(source, name, "exec", flags | ast.PyCF_ONLY_AST)
    parts = [(tree, "exec")]
    if tree.body and isinstance(tree.body[-1], ast.Expr) and not source.rstrip().endswith(";"):
        parts.append((ast.Expression(tree.body.pop().value), "eval"))
    for code in [compile(part, name, mode, flags) for part, mode in parts]:
        value = eval(code, namespace)
        if code.co_flags & CO_COROUTINE:
            value = await value
    return "" if value is None else repr(value)


def describe(error):
    """A traceback without this file's frames."""
    top = traceback.TracebackException.from_exception(error)
    pending = [top]
    while pending:
        each = pending.pop()
        each.stack[:] = [frame for frame in each.stack if frame.filename != OWN_FILE]
        pending += filter(None, [each.__cause__, each.__context__, *(each.exceptions or [])])
    return "".join(top.format()).rstrip()


def take_figures():
    pyplot = sys.modules.get("matplotlib.pyplot")
    if not pyplot:
        return
    try:
        for number in pyplot.get_fignums():
            picture = io.BytesIO()
            pyplot.figure(number).savefig(picture, format="png", bbox_inches="tight")
            host.showFigure(picture.getvalue())
    finally:
        pyplot.close("all")


async def cancel_leftovers():
    """A task that ran on between calls would have no timeout, and nobody to read what it prints."""
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(tasks)
    return len(tasks)


async def run(source):
    """Gives an `Ending`, as protocol.ts has it, in JSON."""
    global cell, cells
    cell, cells = Cell(), cells + 1
    signal.signal(signal.SIGINT, on_interrupt)
    try:
        if host.wasStopped():  # before there was a cell to stop
            raise KeyboardInterrupt
        try:
            ending = {"text": await interruptible(evaluate(unindented(source), f"<cell {cells}>"))}
        except SystemExit as error:
            ending = {"text": f"[The code called exit({error.code or 0!r}).]", "failed": bool(error.code)}
        take_figures()
    except BaseException as error:
        if isinstance(error, MemoryError):
            host.endIfFull()
        ending = {"text": describe(error), "failed": True}
        if isinstance(error, ModuleNotFoundError) and error.name:
            ending["missing"] = str(error.name)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
    # A cancel that met no `await`, as under asyncio.run, would otherwise take the ending with it.
    while cell.task.uncancel():
        pass
    cell = None
    ending["cancelledTasks"] = await cancel_leftovers()
    return json.dumps(ending)


def missing_imports(source):
    """The top-level modules that the code imports and that are not installed, in JSON."""
    names = set()
    try:
        for node in ast.walk(ast.parse(unindented(source))):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module)
    except Exception:
        pass  # running it will say what is wrong
    tops = {name.partition(".")[0] for name in names}
    return json.dumps([name for name in tops if name not in sys.modules and not find_spec(name)])


def start(given_host, tool_names):
    global host
    host = given_host
    random.seed()  # or every Python from one snapshot would draw the same numbers
    sys.dont_write_bytecode = True
    time.sleep, builtins.input = sleep, no_input
    warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
    if (names := json.loads(tool_names)) is not None:
        builtins.tools, builtins.ToolError = Tools(names), ToolError
