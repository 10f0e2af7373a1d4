package parquetio

import (
	"encoding/binary"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	arrow15 "github.com/apache/arrow/go/v15/arrow"
)

const int96Bytes = 12

var le = binary.LittleEndian

// Int96 decodes a timestamp of Spark, Hive or Impala: the nanoseconds of a Julian day.
func Int96(value []byte) time.Time {
	const unixDay, secondsPerDay = 2_440_588, 86_400
	days := int64(int32(le.Uint32(value[8:]))) - unixDay
	return time.Unix(days*secondsPerDay, int64(le.Uint64(value)))
}

// Interval decodes months, days and milliseconds.
func Interval(value []byte) arrow15.MonthDayNanoInterval {
	return arrow15.MonthDayNanoInterval{
		Months:      int32(le.Uint32(value)),
		Days:        int32(le.Uint32(value[4:])),
		Nanoseconds: int64(le.Uint32(value[8:])) * int64(time.Millisecond),
	}
}

// chooseUnits counts each INT96 column in microseconds, which span all years, unless that would round a value.
func (s *stream) chooseUnits(meanings []arrow15.Field) error {
	for column, meaning := range meanings {
		t, isInt96 := meaning.Type.(*arrow15.TimestampType)
		if !isInt96 {
			continue
		}
		isFiner, err := s.hasNanoseconds(column)
		if err != nil {
			return err
		}
		if isFiner {
			t.Unit = arrow15.Nanosecond
		}
	}
	return nil
}

func (s *stream) hasNanoseconds(column int) (bool, error) {
	const step = 1024
	values := make([]parquet.FixedLenByteArray, step)
	levels := make([]int16, 2*step)
	for group := range s.groups {
		if err := checkPages(s.in.SectionReader, &s.groups[group].Columns[column].MetaData, s.columns[column]); err != nil {
			return false, err
		}
		chunk, err := s.file.ParquetReader().RowGroup(group).Column(column)
		if err != nil {
			return false, damaged("%v", err)
		}
		for chunk.HasNext() {
			seen, n, err := chunk.(*file.FixedLenByteArrayColumnChunkReader).ReadBatch(step, values, levels[:step], levels[step:])
			if err != nil || seen == 0 {
				return false, damaged("a page of timestamps cannot be read")
			}
			for _, value := range values[:n] {
				if Int96(value).Nanosecond()%1000 != 0 {
					return true, nil
				}
			}
		}
	}
	return false, nil
}
