"""The built-in matrix formats."""

from functools import partial

from featurekit import MatrixFormat, hookimpl
from featurekit_plugins.formats.matrices.arff import read_arff, write_arff
from featurekit_plugins.formats.matrices.binary import read_npz, read_parquet, write_npz, write_parquet
from featurekit_plugins.formats.matrices.delimited import read_delimited, write_delimited


@hookimpl
def featurekit_matrix_formats() -> list[MatrixFormat]:
    return [
        MatrixFormat(".csv", partial(write_delimited, separator=","), read_delimited),
        MatrixFormat(".tsv", partial(write_delimited, separator="\t"), read_delimited),
        MatrixFormat(".parquet", write_parquet, read_parquet),
        MatrixFormat(".npz", write_npz, read_npz),
        MatrixFormat(".arff", write_arff, read_arff),
    ]
