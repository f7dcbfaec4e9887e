#!/bin/sh
grep -q "^[0-9]* [0-9]*$"
