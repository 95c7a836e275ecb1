import signal

# A background job ignores Ctrl-C, and so would its children: the tests that send one would hang.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)
