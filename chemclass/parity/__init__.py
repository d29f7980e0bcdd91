"""The parity check: does chemclass give the numbers that a MATLAB workspace holds?"""
