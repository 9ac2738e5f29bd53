"""Stop counting the references that a function merely borrows.

What is reached from an argument stays alive for as long as no link on the way is replaced. So if a
function, with all that it calls, is known to replace only certain attributes, then it need not
count references to what it reaches by any others.
"""

import re
from collections import defaultdict

from native.functions import CALL, VARIABLE, Function

ANYTHING = "*"
# These run no code of a user's, take over no reference, and drop none that an object holds.
GENTLE = re.compile(
    r"(un)?likely|offsetof|fabs|copysign|__builtin_sqrt|Py_TYPE|CPy_Unreachable|PyErr_Occurred"
    r"|PyErr_Set(String|None)|CPy_(AddTraceback|TypeError\w*|AttributeError)"
    r"|C?Py(Bool|Dict|Float|List|Long|Unicode)_Check"
    r"|PyObject_TypeCheck|CPyTagged_(Add|Subtract|Multiply|Negate|And|Or|Xor|Lshift|Rshift"
    r"|FloorDivide|Remainder|TrueDivide|IsLt_|IsEq_|From\w+|BorrowFromObject)|CPyFloat_\w+"
    r"|PyFloat_\w+|PyList_(New|Append)|CPyList_GetItem\w*|PySet_Contains|PyDict_(Contains|Size)"
    r"|CPyDict_Get(Item|WithNone)?|CPyStr_Equal\w*|CPyStr_IsTrue|CPyList_(GetSlice|Copy)"
    r"|CPySequence_Concat|alloc|slice"
)
# These are as harmless, but may take over a reference.
TAKING = re.compile(
    r"append|CPyList_Set(Item|Size)Unsafe|CPyTagged_(StealAsObject|LongAsObject|CheckLong)"
    r"|CPyLong_AsInt64|PyTuple_(New|SET_ITEM)|CPyError_OutOfMemory|\w+_(X?DECREF|X?DecRef|INCREF)\w*"
)
CALLED = re.compile(r"(?<![\w\"])(?!if\b|return\b|CPyDef_)([A-Za-z_]\w*)\(")
REPLACED = re.compile(r"DECREF\w*\(\(\(\w+ \*\)\w+\)->(\w+)\)")
COUNTED = re.compile(rf"^ +(?:PyObject \*|CPyTagged |Vec\w+ )({VARIABLE});$", re.M)
COUNTING = re.compile(rf" +\w+_(?:INCREF|DECREF|DecRef)(?:_NO_IMM)?\(({VARIABLE})\);")
ATTRIBUTE = re.compile(rf" +({VARIABLE}) = \(\(\w+ \*\)({VARIABLE})\)->(\w+);")
ITEM = re.compile(rf" +({VARIABLE}) = (CPyList_GetItem(?:Short|Int64)?)\(({VARIABLE}), [\w-]+\);")
BORROWED_ITEM = re.compile(rf" +({VARIABLE}) = CPyList_GetItem\w*Borrow\(({VARIABLE}), [\w-]+\);")
ITEMS = re.compile(rf".*\(CPyPtr\)({VARIABLE})(?: \+ offsetof\(PyListObject, ob_item\)\)|\.items);")
NEXT_ITEM = re.compile(rf" +({VARIABLE}) = \*\(PyObject \* \*\){VARIABLE};")
CONSTANT = re.compile(rf" +({VARIABLE}) = (?:CPyStatic\w+(?:\[\d+\])?|Py_None|NULL|-?\d+);.*")
COPY = re.compile(rf" +({VARIABLE}) = ({VARIABLE});")
RESULT = re.compile(rf" +({VARIABLE})(?:\.\w+)? = (.*)")
STORE = re.compile(rf" +(?:\(\(\w+ \*\){VARIABLE}\)->\w+|\*\([^)]*\){VARIABLE}) = (.*)")
# An integer takes memory only past 62 bits, as seeds do. No rule or feature deals in those, so they
# need not test each of theirs to free it. One that a house rule gave them would just be kept.
HAS_SMALL_NUMBERS = re.compile(r"envs/wargym/(rules/|scenarios/|observe/|core/(units|terrain)\.)")
FREES_NUMBER = re.compile(rf"CPyTagged_(?:DECREF|DecRef)\({VARIABLE}\);")


def replaced_by(functions: dict[str, Function]) -> dict[str, set[str]]:
    """The attributes that each function may replace, or ANYTHING."""
    replaced, callers = {}, defaultdict(set)
    for name, function in functions.items():
        code = re.sub(r'"[^\n]*"|/\*.*?\*/', "", function.body)
        replaced[name] = set(REPLACED.findall(code))
        if not all(GENTLE.fullmatch(c) or TAKING.fullmatch(c) for c in set(CALLED.findall(code))):
            replaced[name].add(ANYTHING)
        if "VecT " in function.head + code and "*(PyObject * *)" in re.sub(r"= \*.*", "", code):
            replaced[name].add(ANYTHING)  # it may replace an item of a vec
        for callee in set(CALL.findall(code)):
            if callee in functions:
                callers[callee].add(name)
            elif (initialiser := f"{callee}_____init__") in functions:
                callers[initialiser].add(name)
            else:
                replaced[name].add(ANYTHING)
    waiting = list(functions)
    while waiting:
        callee = waiting.pop()
        for caller in callers[callee]:
            if not replaced[callee] <= replaced[caller]:
                replaced[caller] |= replaced[callee]
                waiting.append(caller)
    return replaced


def borrowed_in(function: Function, replaced: set[str]) -> set[str]:
    """The variables that only ever hold what something else keeps alive, and never hand it on."""
    variables = set(COUNTED.findall(function.body)) | set(function.parameters)
    owning, handed_on, needs, copies = set(), set(), [], []
    holder, held_at = "", 0
    for number, line in enumerate(function.body.splitlines()):
        if COUNTED.fullmatch(line) or COUNTING.fullmatch(line) or CONSTANT.fullmatch(line):
            continue
        if found := ATTRIBUTE.fullmatch(line):
            needs.append((found[1], found[2]))
            owning |= {found[1]} if found[3] in replaced else set()
        elif found := ITEM.fullmatch(line):
            needs.append((found[1], found[3]))
        elif found := BORROWED_ITEM.fullmatch(line):
            needs.append((found[1], found[2]))
        elif found := ITEMS.fullmatch(line):
            holder, held_at = found[1], number
        elif found := NEXT_ITEM.fullmatch(line):
            needs.append((found[1], holder if number - held_at <= 4 else ""))
        elif found := COPY.fullmatch(line):
            copies += [(found[1], found[2]), (found[2], found[1])]
        elif found := STORE.fullmatch(line):
            handed_on.update(re.findall(VARIABLE, found[1]))
        else:
            found = RESULT.fullmatch(line)
            owning |= {found[1]} if found else set()
            if not _only_reads(found[2] if found else line):
                handed_on.update(re.findall(VARIABLE, line))
    # A copy takes its original's reference over, so the two are counted alike.
    borrowed = variables - owning - handed_on
    assigned = {variable for variable, _ in needs} | owning | {copy for copy, _ in copies[::2]}
    constant = set(function.parameters) - assigned
    while True:
        lost = {v for v, source in needs if source not in borrowed and source not in constant}
        lost |= {variable for variable, other in copies if other not in borrowed}
        if not lost & borrowed:
            return borrowed
        borrowed -= lost


def _only_reads(code: str) -> bool:
    called = CALLED.findall(re.sub(r'"[^\n]*"', "", code))
    is_bare = re.fullmatch(rf"\s*(return )?(\([^()]*\))?{VARIABLE};", code)
    is_packed = re.search(r"\{ ?cpy_r_", code)
    return not (is_bare or is_packed) and all(map(GENTLE.fullmatch, called))


def drop_needless_counting(functions: dict[str, Function]) -> None:
    _drop_borrowed(functions)
    for function in functions.values():
        if HAS_SMALL_NUMBERS.search(function.body):
            function.body = FREES_NUMBER.sub(";", function.body)


def _drop_borrowed(functions: dict[str, Function]) -> None:
    for name, replaced in replaced_by(functions).items():
        if ANYTHING in replaced:
            continue
        function = functions[name]
        borrowed = borrowed_in(function, replaced)
        function.body = "".join(_uncounted(line, borrowed) for line in function.body.splitlines())


def _uncounted(line: str, borrowed: set[str]) -> str:
    if (found := COUNTING.fullmatch(line)) and found[1] in borrowed:
        return "    ;\n"
    if (found := ITEM.fullmatch(line)) and found[1] in borrowed:
        return line.replace(found[2], f"{found[2]}Borrow") + "\n"
    return line + "\n"
