"""Arrays, threads, FFTs, the compiler and argument checks. It knows nothing of inverse problems."""
