/** Internal. Immutable inputs, examples and predictions; the tokeniser; spans and labels. */
package io.tagstream.data;
