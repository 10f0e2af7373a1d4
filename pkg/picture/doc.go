// Package picture turns the bytes of an image file into an upright grey picture.
//
// It reads JPEG, PNG, HEIC, AVIF, WebP, GIF, TIFF, BMP and PNM, told apart by their content. Grey is the Rec. 601 luma
// of the stored values: colour profiles and gamma are ignored. Transparent parts lie on mid-grey, where black and
// white drawings both show. A picture is shrunk by giving each pixel the mean of the area under it, and is never
// enlarged.
//
// A header is checked before any pixel is decoded: against [MaxPixels] and [MaxLength], and against the length of the
// file, so that a small file cannot claim much memory. Camera raw is refused, as what could be read of it is a mere
// preview.
//
// # JPEG
//
// A JPEG is decoded straight to the size that is wanted, from its blocks' coefficients, so the full picture is never
// made (internal/jpeg). That differs from decoding and then shrinking mainly at hard edges, whose ripples are averaged
// before they are clamped. Colour is worked out only for a palette or a thumbnail. Scans that hold nothing that is
// needed are skipped, so damage in them goes unnoticed. CMYK and RGB files have no plane of luma, and are decoded in
// full by a library.
//
// # HEIC and AVIF
//
// These are decoded by libheif and libavif as WebAssembly, which is compiled when the first such file turns up. A
// system's own libraries are never used, so the pixels are the same on every machine, and a damaged file cannot crash
// the process (wasm.go). The primary picture is turned as its container says, whatever its EXIF tag.
//
// # Samples of 16 bits
//
// Instruments store 10, 12 or 14 bits unscaled in files of 16, which would come out all but black. So the least depth
// that holds the samples is taken as the full range. A few samples of 65535 are left out of that, as they may mark hot
// pixels.
package picture
