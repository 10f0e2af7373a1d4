// Package fcindex is the stage of the command fcindex, which builds and updates indexes. For keywords and cells, it
// publishes a table of documents on a simulated network, and keeps what the nodes then hold as an index table. Package
// collection has the files of the other two kinds of index: the inverted file, and the index of vectors.
//
// # The index table
//
// It is an Arrow file with the columns lists, stamps and documents. Each row is a block in a batch of its own, so a
// query decompresses only what it needs. In order, the rows are:
//
//  1. The directory. Its lists has the first list of each block of lists, without records, and its stamps has the
//     first stamp of each block of documents.
//  2. Blocks of lists, of about 64 kB, in order of kind and key.
//  3. Blocks of 256 documents, by rising stamp. Each is a struct of all its columns as they came.
//
// Each batch ends in a checksum, where other readers see padding. So damage in what a query reads is an error, and
// damage elsewhere does not change its answer.
//
// The metadata key gossipdex.details has the layout's version (3, or 4 with free text), the [Settings], id_column,
// next_stamp, the signatures' [Space] and the [Totals]. gossipdex.text_columns names the columns of free text.
//
// # Lists
//
// A list is a struct of kind, key, rank, chunk and records. It is written once, as its key says which nodes hold it. A
// record is its stamp's difference from the one before and its payload's length, both varints, and then the payload.
// By freecore.Kind, that is:
//
//	0  Publications  the id and the folded keywords, with a single space among them if some came from free text
//	1  Fragments     a filter, and its holder's address
//	2  Overflows     about how many fragments lie on a list's further pages, and their generations
//	3  PageOwners    an address; the stamp is the page's number
//	4  Chunks        nothing, and no length; only these use rank and chunk
//	5  Postings      the id, the number of keywords, and for the scheme proof their filter
//	6  Signatures    the cells, the dimension, the coordinates as bytes or float32, the id and the keywords
package fcindex
