"""The errors that users see. Each message names the cause and the place."""


class QAError(Exception):
    """Any failure that has a message fit for a user. The command line exits with 1."""


class InputError(QAError):
    """Bad input or usage: nothing was changed. The command line exits with 2."""


class UnknownTenantError(InputError):
    """A read named a tenant that does not exist."""


class DatabaseUnavailableError(QAError):
    """The database could not be started or reached."""


class QueryTimeoutError(QAError):
    """A read ran past its deadline."""


class OverBudgetError(QueryTimeoutError):
    """A question ran past its time or its memory, or its caller hung up."""
