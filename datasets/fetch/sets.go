// Package fetch downloads, unpacks and checks the data sets of the papers.
package fetch

// Set is a public data set.
type Set struct {
	Name, Credit string
	// Address is the folder in which the publisher keeps the archives.
	Address string
	Parts   []Part
}

// Part is some archives that unpack into one folder.
type Part struct {
	Folder   string
	Archives []string
	// Keep matches the names of the files that belong to the part, without their folders.
	Keep string
	// Files is how many there are. Bytes is their total size, or 0 if that is not published.
	Files int
	Bytes int64
	// SHA256 is the checksum of a part that is one file.
	SHA256 string
}

// Holidays is INRIA's photos and the SIFT descriptors published with them, for which there are no checksums.
func Holidays() Set {
	const images, descriptors, recordBytes = 1491, 4_455_091, 168
	return Set{
		Name: "holidays", Credit: "INRIA Holidays; Jégou, Douze and Schmid, ECCV 2008",
		Address: "ftp://ftp.inrialpes.fr/pub/lear/douze/data/",
		Parts: []Part{
			{Folder: "jpg", Archives: []string{"jpg1.tar.gz", "jpg2.tar.gz"}, Keep: `\d{6}\.jpg`, Files: images},
			{Folder: "siftgeo", Archives: []string{"siftgeo.tar.gz"}, Keep: `\d{6}\.siftgeo`, Files: images, Bytes: descriptors * recordBytes},
		},
	}
}

// Census90 is the UCI table of 2,458,285 people.
func Census90() Set {
	return Set{
		Name: "census90", Credit: "USCensus1990; Meek, Thiesson and Heckerman, UCI, CC BY 4.0",
		Address: "https://archive.ics.uci.edu/static/public/116/",
		Parts: []Part{{
			Folder: "table", Archives: []string{"us+census+data+1990.zip"}, Keep: `USCensus1990\.data\.txt`, Files: 1, Bytes: 361_344_227,
			SHA256: "38e99f50855ddc03167b715b36519ef40b77295ae4e85dfef0c6429ac79ed799",
		}},
	}
}
