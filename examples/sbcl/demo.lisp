;;;; ftrace record --sample -- sbcl --script demo.lisp

(load (merge-pathnames "ftrace.lisp" *load-truename*))

(declaim (ftype (function (fixnum) fixnum) fib checked-fib spin)
         (ftype (function () list) main))

(defun fib (n)
  (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))

(defun checked-fib (n)
  (if (minusp n) (error "~d is negative" n) (fib n)))

(defun spin (rounds)
  (let ((state 1))
    (declare (type (unsigned-byte 32) state))
    (dotimes (i rounds state)
      (setf state (logand (+ (* state 69069) 1) #xffffffff)))))

(defun main ()
  (list (ignore-errors (checked-fib -1)) (checked-fib 20) (spin 200000000)))

;; These get exact calls and times. SPIN is left as it is, and only named for the sampler.
(ftrace:instrument 'main 'checked-fib 'fib)
(ftrace:register-code 'spin)

(format t "~a~%" (ftrace:profile (main)))
