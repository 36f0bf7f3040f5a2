/** Reads the exports of annotation tools: doccano, Label Studio and Prodigy. */
@NullMarked
package io.tagstream.io.corpus.tools;

import org.jspecify.annotations.NullMarked;
