"""What a corpus reader builds on. Public as `featurekit.layouts`."""

from featurekit.corpus.files import AUDIO_SUFFIXES as AUDIO_SUFFIXES
from featurekit.corpus.files import absolute as absolute
from featurekit.corpus.files import walk as walk
from featurekit.corpus.label_tables import FILE_COLUMNS as FILE_COLUMNS
from featurekit.corpus.naming import distinct_ids as distinct_ids
from featurekit.corpus.neighbours import Neighbours as Neighbours
from featurekit.corpus.search import search_folder as search_folder
