"""Labelled series: conversion, alignment, changes, windows and data checks."""
