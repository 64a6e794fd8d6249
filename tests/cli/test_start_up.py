"""What the command puts off at its start must work as ever when it is needed."""

import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.usefixtures("without_coverage")


def after_start_up(code):
    start = "from templater.cli.start_up import spare_start_up\nspare_start_up()\n"
    command = [sys.executable, "-c", start + textwrap.dedent(code)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout.split()


def test_a_modules_pattern_works_through_its_methods_and_through_re():
    code = """
        import re
        from jinja2.lexer import integer_re
        print(type(integer_re).__name__, integer_re.search("a 0X1F")[0], re.sub(integer_re, "-", "a12"))
    """

    assert after_start_up(code) == ["_LazyPattern", "0X1F", "a-"]


def test_outside_an_import_an_invalid_pattern_fails_at_once():
    code = """
        import re
        try:
            re.compile("(")
        except re.error:
            print("invalid")
    """

    assert after_start_up(code) == ["invalid"]


def test_a_seldom_used_module_loads_when_it_is_used():
    code = """
        import socket, sys
        print("_socket" in sys.modules, socket.htons(0), "_socket" in sys.modules)
        from ipaddress import ip_address
        print(ip_address("::1").is_loopback)
    """

    assert after_start_up(code) == ["False", "0", "True", "True"]


def test_a_function_that_a_library_takes_early_works_when_it_is_called():
    code = """
        import sys, click, email.utils, jinja2.utils
        print(any(name in sys.modules for name in ("_random", "_uuid", "email.errors")))
        print(jinja2.utils.url_quote("a b"), jinja2.utils.choice("x"), email.utils.formataddr(("é", "a@b"))[:8])
        print(click.UUID.convert("1" * 32, None, None).hex[:3])
    """

    assert after_start_up(code) == ["False", "a%20b", "x", "=?utf-8?", "111"]


def test_any_other_module_gets_the_real_names():
    code = """
        import urllib.parse
        from uuid import UUID
        print(isinstance(UUID(int=1), UUID), urllib.parse.urlsplit("a://b").netloc)
    """

    assert after_start_up(code) == ["True", "b"]


def test_no_module_of_ours_needs_the_names_that_jinja_gathers():
    code = """
        import importlib, pkgutil, sys, templater
        for module in pkgutil.walk_packages(templater.__path__, "templater."):
            if module.name not in ("templater.__main__", "templater.testing"):
                importlib.import_module(module.name)
        print("jinja2.parser" in sys.modules, "jinja2.bccache" in sys.modules)
    """

    assert after_start_up(code) == ["True", "False"]
