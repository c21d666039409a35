#!/bin/sh
# The engine's library starts this in place of the engine, and can give it no arguments of ours.
eval "exec $IN_PRIVATE_NETWORK \"\$@\""
