"""The ``khfs`` command. Only this package prints or exits."""
